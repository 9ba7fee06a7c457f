package std

public type nat is (int n) where n >= 0
public type uint is (int n) where n >= 0

public type u8 is (int n) where 0 <= n && n <= 0xFF
public type u16 is (int n) where 0 <= n && n <= 0xFFFF
public type u32 is (int n) where 0 <= n && n <= 0xFFFF_FFFF
public type u64 is (int n) where 0 <= n && n <= 0xFFFF_FFFF_FFFF_FFFF

public type i8 is (int n) where -0x80 <= n && n < 0x80
public type i16 is (int n) where -0x8000 <= n && n < 0x8000
public type i32 is (int n) where -0x8000_0000 <= n && n < 0x8000_0000
public type i64 is (int n) where -0x8000_0000_0000_0000 <= n && n < 0x8000_0000_0000_0000

public function to_unsigned_byte(u8 n) -> byte:
    byte bits = 0b0
    int rest = n
    for i in 0..8:
        if (rest % 2) == 1:
            bits = bits | (0b1 << i)
        rest = rest / 2
    return bits

// In two's complement.
public function to_signed_byte(i8 n) -> byte:
    return to_unsigned_byte((n + 256) % 256)

public function to_uint(byte b) -> u8:
    int low = bit(b, 0b1) + (2 * bit(b, 0b10)) + (4 * bit(b, 0b100)) + (8 * bit(b, 0b1000))
    int high = bit(b, 0b1_0000) + (2 * bit(b, 0b10_0000)) + (4 * bit(b, 0b100_0000)) + (8 * bit(b, 0b1000_0000))
    return low + (16 * high)

// The least significant byte comes first.
public function to_uint(byte[] bytes) -> uint:
    uint n = 0
    for i in 0..|bytes|:
        n = (256 * n) + to_uint(bytes[|bytes| - 1 - i])
    return n

// In two's complement.
public function to_int(byte b) -> i8:
    return ((to_uint(b) + 128) % 256) - 128

function bit(byte b, byte mask) -> (int r)
ensures r == 0 || r == 1:
    if (b & mask) == 0b0:
        return 0
    return 1
