package whiley.lang

public type Printer is {
    method print(any),
    method println(any),
    method print_s(ASCII.string),
    method println_s(ASCII.string)
}

// What `main` is given.
public type Console is {
    Printer out,
    ASCII.string[] args
}
