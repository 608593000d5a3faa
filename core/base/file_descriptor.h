#pragma once

#include "core/base/bytes.h"

#include <chrono>
#include <string>
#include <utility>

namespace kp {

/// Owns an open file, pipe or socket. Failures throw std::system_error.
class FileDescriptor {
public:
    FileDescriptor() = default;
    explicit FileDescriptor(int descriptor) : m_descriptor(descriptor) {}
    FileDescriptor(FileDescriptor&& other) noexcept : m_descriptor(other.release()) {}
    FileDescriptor& operator=(FileDescriptor other) noexcept {
        std::swap(m_descriptor, other.m_descriptor);
        return *this;
    }
    FileDescriptor(const FileDescriptor&) = delete;
    ~FileDescriptor();

    /// A file that lives in memory and has no name. Writes append.
    static FileDescriptor anonymousFile();

    explicit operator bool() const { return m_descriptor >= 0; }
    int get() const { return m_descriptor; }
    int release() { return std::exchange(m_descriptor, -1); }

    /// Returns 0 at the end of the input.
    std::size_t readSome(std::span<std::uint8_t> target) const;
    /// False where the input ends first.
    bool readAll(std::span<std::uint8_t> target) const;
    /// A socket whose other end has gone gives an exception, not SIGPIPE.
    void writeAll(ByteView bytes) const;
    /// True once a read would not block.
    bool waitReadable(std::chrono::milliseconds patience) const;

    std::uint64_t fileSize() const;
    /// Up to `count` bytes of a file, leaving its position alone.
    std::string readAt(std::uint64_t offset, std::size_t count) const;
    void truncate() const;

private:
    int m_descriptor = -1;
};

[[noreturn]] void throwErrno();

} // namespace kp
