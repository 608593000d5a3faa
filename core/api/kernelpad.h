#pragma once

#include <cstddef>
#include <cstring>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

// The one header that is installed. What it declares keeps working in every later version; see docs/guide/library.md.

// The target Kernelpad::core defines this as the kpad that was installed with it.
#ifndef KERNELPAD_KPAD
#define KERNELPAD_KPAD "kpad"
#endif

namespace kernelpad {

/// All that goes wrong, in words for the user: a compile error, a bad argument, a fault, a missing device.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

struct Argument {
    /// As --arg takes it: "1 << 20", "rand(n)", "@input.npy".
    Argument(std::string parameter, std::string expression) : name(std::move(parameter)), text(std::move(expression)) {}

    /// A buffer with these bytes.
    template <typename Value>
    requires std::is_trivially_copyable_v<Value> Argument(std::string parameter, const std::vector<Value>& values)
        : name(std::move(parameter)),
          bytes(std::as_bytes(std::span(values)).begin(), std::as_bytes(std::span(values)).end()) {}

    std::string name;
    std::string text;
    std::vector<std::byte> bytes; ///< They count where the text is empty.
};

/// What is left empty comes from the project, or is guessed.
struct Launch {
    std::string kernel = {};
    std::string grid = {};
    std::string block = {};
    std::string sharedBytes = {};
    std::vector<Argument> arguments = {};
};

struct Options {
    std::vector<std::string> defines = {}; ///< "TILE=16".
    std::string device = "auto";           ///< As --device takes it.
    std::string kpad = KERNELPAD_KPAD; ///< Kernels are compiled and run in its processes, so a fault cannot harm yours.
};

/// A .cu file or a project, compiled through the user's cache. One thread uses it at a time.
class Program {
public:
    explicit Program(const std::filesystem::path& file, const Options& options = {});
    Program(Program&& other) noexcept;
    Program& operator=(Program&& other) noexcept;
    ~Program();

    bool wasCached() const;
    std::vector<std::string> kernels() const;

    /// Runs once on fresh buffers, and gives what the kernel printed. A finding or a wrong result is an Error.
    std::string launch(const Launch& launch = {});
    /// The median time of the last launch; nothing on the simulator.
    std::optional<double> measureMicroseconds();

    /// A buffer, as the last launch left it.
    template <typename Value>
    requires std::is_trivially_copyable_v<Value> std::vector<Value> read(const std::string& buffer) {
        const std::vector<std::byte> bytes = readBytes(buffer, sizeof(Value));
        std::vector<Value> values(bytes.size() / sizeof(Value));
        std::memcpy(values.data(), bytes.data(), bytes.size());
        return values;
    }

private:
    std::vector<std::byte> readBytes(const std::string& buffer, std::size_t valueSize);

    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace kernelpad
