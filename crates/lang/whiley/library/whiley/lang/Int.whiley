package whiley.lang

public type nat is (int n) where n >= 0
public type uint is (int n) where n >= 0

public type u8 is (int n) where 0 <= n && n <= 0xFF
public type u16 is (int n) where 0 <= n && n <= 0xFFFF
public type u32 is (int n) where 0 <= n && n <= 0xFFFFFFFF

public type i8 is (int n) where -0x80 <= n && n < 0x80
public type i16 is (int n) where -0x8000 <= n && n < 0x8000
public type i32 is (int n) where -0x80000000 <= n && n < 0x80000000
