#pragma once

// Kernelpad's stand-in for the CUDA runtime. It keeps the streams, events, graphs and arrays, and has the program's
// server do what needs a device. Work is done as soon as it is queued, which is one of the orders that a GPU allows.

#include "resources/runtime/common/connection.h"

#include <cuda_runtime_api.h>

#include <functional>
#include <map>
#include <memory>

namespace kp::runtime {

/// Thrown inside a call, which then returns the error.
struct Failure {
    cudaError_t error;
    const char* explanation = "";
};

inline void require(bool condition, cudaError_t error = cudaErrorInvalidValue, const char* explanation = "") {
    if (!condition)
        throw Failure{error, explanation};
}

/// For a place that a call fills in, and for a struct that it reads.
template <typename T>
T& given(T* pointer) {
    require(pointer != nullptr, cudaErrorInvalidValue, "An argument is a null pointer.");
    return *pointer;
}

inline void requireDevice(int device) {
    require(device == 0, cudaErrorInvalidDevice, "There is one device, with the number 0.");
}

/// Ends the run, since the simulator cannot give the program `feature`.
[[noreturn]] void refuse(std::string_view feature);

/// Throws the server's error.
template <typename Arguments>
Answer ask(const Arguments& arguments, std::string_view tail = {}) {
    Answer answer = tell(arguments, tail);
    require(answer.error == cudaSuccess, static_cast<cudaError_t>(answer.error));
    return answer;
}

/// What a kernel's fault does to a call.
enum class AfterFault { Fails, Works };

/// Runs the body of a call, one at a time, and keeps its error as the thread's last. A null name stands for <<<...>>>.
cudaError_t apiCall(const char* name, const std::function<void()>& body, AfterFault afterFault = AfterFault::Fails);

/// No more work is done after a kernel's fault, and once the host has waited, every call fails with its error.
void noteFault(cudaError_t error);
cudaError_t presentFault();
inline bool hasFaulted() {
    return presentFault() != cudaSuccess;
}
void throwAnyFault();

const DeviceFacts& deviceFacts();
std::size_t& limitOf(cudaLimit limit);

/// One object of a type for the whole program.
template <typename T>
T& only() {
    static auto* const object = new T();
    return *object;
}

/// The objects behind one type of handle. No handle is given twice, so that a stale one is known as such.
template <typename Handle, typename Object>
class Handles {
public:
    Handle add(std::shared_ptr<Object> object) {
        auto* const handle = reinterpret_cast<Handle>(pointerTo(m_next += 16));
        m_objects[handle] = std::move(object);
        return handle;
    }

    const std::shared_ptr<Object>& at(const void* handle, cudaError_t error = cudaErrorInvalidResourceHandle) const {
        const auto found = m_objects.find(handle);
        require(found != m_objects.end(), error, "It was given a handle that was never made, or has been destroyed.");
        return found->second;
    }

    void remove(const void* handle, cudaError_t error = cudaErrorInvalidResourceHandle) {
        at(handle, error);
        m_objects.erase(handle);
    }

    std::map<const void*, std::shared_ptr<Object>>& all() { return m_objects; }

private:
    std::uint64_t m_next = 0x1000'0000'0000;
    std::map<const void*, std::shared_ptr<Object>> m_objects;
};

// What cudaDeviceReset() does to each part.
void resetModules();
void resetMemory();
void resetStreams();

} // namespace kp::runtime
