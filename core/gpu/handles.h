#pragma once

#include "core/toolkit/driver_api.h"

#include <memory>

// Releasing ignores the driver's result: it fails only after a fault, when the whole process is about to end.

namespace kp {

struct DriverRelease {
    void operator()(CUmodule module) const { DriverApi::instance().cuModuleUnload(module); }
    void operator()(CUevent event) const { DriverApi::instance().cuEventDestroy(event); }
    void operator()(CUarray array) const { DriverApi::instance().cuArrayDestroy(array); }
    void operator()(std::uint8_t* pinned) const { DriverApi::instance().cuMemFreeHost(pinned); }
};

using ModuleHandle = std::unique_ptr<CUmod_st, DriverRelease>;
using ArrayHandle = std::unique_ptr<CUarray_st, DriverRelease>;
using EventHandle = std::unique_ptr<CUevent_st, DriverRelease>;

EventHandle createEvent();
ModuleHandle loadPtx(const char* ptx);

/// The device's primary context, current on the calling thread.
class Context {
public:
    explicit Context(unsigned index);
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context() { DriverApi::instance().cuDevicePrimaryCtxRelease(m_device); }

private:
    CUdevice m_device = 0;
};

class DeviceMemory {
public:
    DeviceMemory() = default;
    explicit DeviceMemory(std::uint64_t bytes);
    DeviceMemory(DeviceMemory&& other) noexcept
        : m_address(std::exchange(other.m_address, 0)), m_bytes(other.m_bytes) {}
    DeviceMemory& operator=(DeviceMemory other) noexcept {
        std::swap(m_address, other.m_address);
        m_bytes = other.m_bytes;
        return *this;
    }
    DeviceMemory(const DeviceMemory&) = delete;
    ~DeviceMemory();

    CUdeviceptr address() const { return m_address; }
    std::uint64_t bytes() const { return m_bytes; }

private:
    CUdeviceptr m_address = 0;
    std::uint64_t m_bytes = 0;
};

/// Host memory that kernels can address too.
class PinnedMemory {
public:
    explicit PinnedMemory(std::size_t bytes);

    std::span<std::uint8_t> bytes() const { return {m_memory.get(), m_size}; }
    CUdeviceptr deviceAddress() const { return m_deviceAddress; }

private:
    std::unique_ptr<std::uint8_t, DriverRelease> m_memory;
    std::size_t m_size;
    CUdeviceptr m_deviceAddress = 0;
};

} // namespace kp
