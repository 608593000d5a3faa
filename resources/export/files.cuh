#include <cstdio>
#include <fstream>

namespace exported {

// Without a file, it holds zeros.
inline Buffer load(size_t bytes, const std::string& file = "") {
    std::vector<char> contents(bytes);
    if (!file.empty() && !std::ifstream(file, std::ios::binary).read(contents.data(), bytes))
        throw std::runtime_error("Cannot read " + file + ". Give its folder as the argument.");
    Buffer buffer{nullptr, bytes};
    check(cudaMalloc(&buffer.data, bytes));
    check(cudaMemcpy(buffer.data, contents.data(), bytes, cudaMemcpyHostToDevice));
    return buffer;
}

inline void save(Buffer buffer, const std::string& file) {
    std::vector<char> contents(buffer.bytes);
    check(cudaMemcpy(contents.data(), buffer.data, buffer.bytes, cudaMemcpyDeviceToHost));
    if (!std::ofstream(file, std::ios::binary).write(contents.data(), buffer.bytes).flush())
        throw std::runtime_error("Cannot write " + file + ".");
    std::printf("Wrote %s\n", file.c_str());
}

} // namespace exported
