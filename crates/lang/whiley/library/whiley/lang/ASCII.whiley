package whiley.lang

public type char is (int c) where 0 <= c && c <= 255
public type string is char[]
