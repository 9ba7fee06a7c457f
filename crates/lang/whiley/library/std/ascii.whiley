package std

import std::array
import std::integer

public type char is (int c) where 0 <= c && c < 128
public type uppercase is (int c) where 'A' <= c && c <= 'Z'
public type lowercase is (int c) where 'a' <= c && c <= 'z'
public type letter is (int c) where c is uppercase || c is lowercase
public type digit is (int c) where '0' <= c && c <= '9'
public type string is char[]

public final char NUL = 0
public final char HT = '\t'
public final char LF = '\n'
public final char CR = '\r'
public final char ESC = 27
public final char DEL = 127

public function is_upper_case(char c) -> (bool r)
ensures r <==> ('A' <= c && c <= 'Z'):
    return 'A' <= c && c <= 'Z'

public function is_lower_case(char c) -> (bool r)
ensures r <==> ('a' <= c && c <= 'z'):
    return 'a' <= c && c <= 'z'

public function is_letter(char c) -> (bool r)
ensures r <==> (is_upper_case(c) || is_lower_case(c)):
    return is_upper_case(c) || is_lower_case(c)

public function is_digit(char c) -> (bool r)
ensures r <==> ('0' <= c && c <= '9'):
    return '0' <= c && c <= '9'

public function is_whitespace(char c) -> (bool r)
ensures r <==> (c == ' ' || c == HT || c == LF || c == CR):
    return c == ' ' || c == HT || c == LF || c == CR

public function to_byte(char c) -> byte:
    return integer::to_unsigned_byte((integer::u8) c)

public function to_bytes(string text) -> (byte[] r)
ensures |r| == |text|:
    return array::map(text, &to_byte)

// The top bit of each byte is dropped.
public function from_bytes(byte[] bytes) -> (string r)
ensures |r| == |bytes|:
    return array::map<byte, char>(bytes, &(byte b -> integer::to_uint(b) % 128))

public function to_string(int n) -> (string r)
ensures |r| > 0:
    if n < 0:
        return array::append<char>('-', to_string(-n))
    char last = '0' + (n % 10)
    if n < 10:
        return [last]
    return array::append<char>(to_string(n / 10), last)

public function to_string(int[] numbers) -> string:
    string text = "["
    for i in 0..|numbers|:
        if i > 0:
            text = array::append<char>(text, ',')
        text = array::append<char>(text, to_string(numbers[i]))
    return array::append<char>(text, ']')

// Null unless the text is decimal digits, perhaps after a minus sign.
public function parse_int(string text) -> int|null:
    int sign = 1
    int start = 0
    if |text| > 0 && text[0] == '-':
        sign, start = -1, 1
    if start == |text|:
        return null
    int n = 0
    for i in start..|text|:
        if !is_digit(text[i]):
            return null
        n = (10 * n) + (text[i] - '0')
    return sign * n
