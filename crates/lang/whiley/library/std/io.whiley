package std

import string from std::ascii

// Output is no part of what verif checks, so printing does nothing.

public method print(int value):
    skip

public method print(string text):
    skip

public method println(int value):
    skip

public method println(string text):
    skip
