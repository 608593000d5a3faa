#include <kernelpad/kernelpad.h>

#include <iostream>

int main() {
    kernelpad::Program program("squares.cu");
    program.launch({.grid = "1", .block = "32", .arguments = {{"n", "3"}, {"x", std::vector{1.5F, 2.0F, 3.0F}}}});
    for (const float value : program.read<float>("x"))
        std::cout << value << ' ';
    std::cout << (program.wasCached() ? "from the cache\n" : "newly compiled\n");
}
