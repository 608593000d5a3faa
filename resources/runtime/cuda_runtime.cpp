// Kernelpad's stand-in for the CUDA runtime. It is compiled into the user's program, with the user's toolkit and
// perhaps as C++11, and passes each call to the RuntimeServer. A function that is not here is refused when the program
// is linked.

#include "core/program/runtime_calls.h"

#include <cuda_runtime_api.h>
#include <fatbinary_section.h>

#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace {

using kp::runtime::Call;
using kp::runtime::Place;
using kp::runtime::Reply;
using kp::runtime::Request;

constexpr std::size_t copyPieceBytes = 16U << 20U;

struct Module {
    const char* fatbin;
    bool isLoaded;
    std::uint64_t id;
};

/// A kernel or a variable.
struct Symbol {
    Module* module;
    std::string name;
    std::size_t bytes;
};

struct State {
    std::recursive_mutex mutex;
    std::map<const void*, Symbol> symbols; ///< By the host's stand-in for each.
    std::string printed;                   ///< By kernels, and held back until the host waits for them, as on a GPU.
};

/// Registration comes before any constructor here, and a destructor of the user's may still call the runtime.
State& state() {
    static auto* const only = new State;
    return *only;
}

struct Configuration {
    dim3 grid;
    dim3 block;
    std::size_t sharedBytes;
    cudaStream_t stream;
    Request launch; ///< With the callers, while the user's line is still near the top of the stack.
};

thread_local cudaError_t lastError = cudaSuccess;
thread_local std::vector<Configuration> configurations;
thread_local Request nextLaunch; ///< From the configuration that was popped last, until its launch.

cudaError_t noted(cudaError_t error) {
    if (error != cudaSuccess)
        lastError = error;
    return error;
}

/// Ends the program where Kernelpad has gone, or has ended the run.
template <typename Byte, typename Transfer>
void transferAll(Byte* bytes, std::size_t count, Transfer transfer) {
    while (count > 0) {
        const ssize_t done = transfer(kp::runtime::connectionDescriptor, bytes, count, MSG_NOSIGNAL);
        if (done < 0 && errno == EINTR)
            continue;
        if (done <= 0) {
            std::fflush(nullptr);
            _exit(1);
        }
        bytes += done;
        count -= static_cast<std::size_t>(done);
    }
}

std::uintptr_t loadAddress() {
    std::uintptr_t address = 0;
    dl_iterate_phdr(
        [](dl_phdr_info* executable, std::size_t /*size*/, void* result) {
            *static_cast<std::uintptr_t*>(result) = executable->dlpi_addr;
            return 1;
        },
        &address);
    return address;
}

Request requestFor(Call call, std::initializer_list<std::uint64_t> arguments = {}) {
    Request request{};
    request.call = call;
    std::copy(arguments.begin(), arguments.end(), request.arguments);
    return request;
}

Request withCallers(Request request) {
    void* frames[kp::runtime::callersSent];
    const int count = backtrace(frames, kp::runtime::callersSent);
    for (int frame = 0; frame < count; ++frame)
        request.callers[frame] = reinterpret_cast<std::uintptr_t>(frames[frame]) - loadAddress();
    return request;
}

struct Answer {
    cudaError_t error;
    std::uint64_t value;
    std::string payload;
};

Answer ask(Request request, const std::string& payload = {}) {
    const std::lock_guard<std::recursive_mutex> lock(state().mutex);
    request.payloadBytes = payload.size();
    transferAll(reinterpret_cast<const char*>(&request), sizeof request, send);
    transferAll(payload.data(), payload.size(), send);
    Reply reply{};
    transferAll(reinterpret_cast<char*>(&reply), sizeof reply, recv);
    Answer answer{static_cast<cudaError_t>(reply.error), reply.value, std::string(reply.payloadBytes, '\0')};
    transferAll(&answer.payload[0], answer.payload.size(), recv); // NOLINT(readability-container-data-pointer)
    return answer;
}

cudaError_t synchronize() {
    const std::lock_guard<std::recursive_mutex> lock(state().mutex);
    std::fwrite(state().printed.data(), 1, state().printed.size(), stdout);
    state().printed.clear();
    return noted(ask(requestFor(Call::Synchronize)).error);
}

std::uint64_t idOf(Module& module) {
    if (!module.isLoaded) {
        std::uint16_t headerBytes = 0;
        std::uint64_t bodyBytes = 0;
        std::memcpy(&headerBytes, module.fatbin + 6, sizeof headerBytes);
        std::memcpy(&bodyBytes, module.fatbin + 8, sizeof bodyBytes);
        module.id = ask(requestFor(Call::LoadModule), {module.fatbin, headerBytes + bodyBytes}).value;
        module.isLoaded = true;
    }
    return module.id;
}

std::uint64_t addressOf(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
}

Place placeOf(const void* pointer, std::size_t bytes) {
    return static_cast<Place>(ask(requestFor(Call::Locate, {addressOf(pointer), bytes})).value);
}

/// Whether a copy of this kind can go between the two.
bool suits(cudaMemcpyKind kind, Place to, Place from) {
    if (to == Place::PastEnd || from == Place::PastEnd)
        return false;
    const bool needsDeviceTarget = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
    const bool needsDeviceSource = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
    return (to == Place::Device || !needsDeviceTarget) && (from == Place::Device || !needsDeviceSource);
}

cudaError_t launch(const void* kernel, Request request, dim3 grid, dim3 block, void** arguments,
                   std::size_t sharedBytes) {
    const std::lock_guard<std::recursive_mutex> lock(state().mutex);
    const auto known = state().symbols.find(kernel);
    if (known == state().symbols.end())
        return noted(cudaErrorInvalidDeviceFunction);
    const std::uint64_t module = idOf(*known->second.module);
    const Answer sizes = ask(requestFor(Call::DescribeKernel, {module}), known->second.name);
    std::string payload = known->second.name + '\0';
    for (std::size_t index = 0; index < sizes.payload.size() / sizeof(std::uint64_t); ++index) {
        std::uint64_t bytes = 0;
        std::memcpy(&bytes, &sizes.payload[index * sizeof bytes], sizeof bytes);
        payload.append(static_cast<const char*>(arguments[index]), bytes);
    }
    const std::uint64_t shape[]{module, grid.x, grid.y, grid.z, block.x, block.y, block.z, sharedBytes};
    std::copy(std::begin(shape), std::end(shape), request.arguments);
    const Answer launched = ask(request, payload);
    state().printed += launched.payload;
    return noted(launched.error);
}

/// Sets `address` to a place in a __device__ or __constant__ variable.
cudaError_t locateSymbol(const void* symbol, std::size_t offset, std::size_t count, char*& address) {
    const std::lock_guard<std::recursive_mutex> lock(state().mutex);
    const auto known = state().symbols.find(symbol);
    if (known == state().symbols.end())
        return noted(cudaErrorInvalidSymbol);
    if (offset > known->second.bytes || count > known->second.bytes - offset)
        return noted(cudaErrorInvalidValue);
    const Answer found = ask(requestFor(Call::FindVariable, {idOf(*known->second.module)}), known->second.name);
    address = reinterpret_cast<char*>(found.value + offset);
    return noted(found.error);
}

void addSymbol(void** module, const void* host, const char* name, std::size_t bytes) {
    const std::lock_guard<std::recursive_mutex> lock(state().mutex);
    state().symbols[host] = Symbol{reinterpret_cast<Module*>(module), name, bytes};
}

struct ErrorText {
    cudaError_t error;
    const char* name;
    const char* description;
};

/// Those that this runtime gives, in the words that programs print on a GPU.
const ErrorText& textOf(cudaError_t error) {
    static const ErrorText texts[]{
        {cudaSuccess, "cudaSuccess", "no error"},
        {cudaErrorInvalidValue, "cudaErrorInvalidValue", "invalid argument"},
        {cudaErrorMemoryAllocation, "cudaErrorMemoryAllocation", "out of memory"},
        {cudaErrorInvalidConfiguration, "cudaErrorInvalidConfiguration", "invalid configuration argument"},
        {cudaErrorInvalidSymbol, "cudaErrorInvalidSymbol", "invalid device symbol"},
        {cudaErrorInvalidMemcpyDirection, "cudaErrorInvalidMemcpyDirection", "invalid copy direction for memcpy"},
        {cudaErrorInvalidDeviceFunction, "cudaErrorInvalidDeviceFunction", "invalid device function"},
        {cudaErrorInvalidDevice, "cudaErrorInvalidDevice", "invalid device ordinal"},
        {cudaErrorIllegalAddress, "cudaErrorIllegalAddress", "an illegal memory access was encountered"},
        {cudaErrorAssert, "cudaErrorAssert", "device-side assert triggered"},
        {cudaErrorMisalignedAddress, "cudaErrorMisalignedAddress", "misaligned address"},
        {cudaErrorLaunchFailure, "cudaErrorLaunchFailure", "unspecified launch failure"},
        {cudaErrorUnknown, "unrecognized error code", "unrecognized error code"}};
    return *std::find_if(std::begin(texts), std::end(texts) - 1,
                         [error](const ErrorText& text) { return text.error == error; });
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): nvcc's generated code calls these.
extern "C" {

void** __cudaRegisterFatBinary(void* wrapper) {
    fcntl(kp::runtime::connectionDescriptor, F_SETFD, FD_CLOEXEC);
    const auto* fatbin = reinterpret_cast<const char*>(static_cast<__fatBinC_Wrapper_t*>(wrapper)->data);
    return reinterpret_cast<void**>(new Module{fatbin, false, 0});
}

void __cudaRegisterFatBinaryEnd(void** /*module*/) {}

void __cudaUnregisterFatBinary(void** /*module*/) {}

char __cudaInitModule(void** /*module*/) {
    return 1;
}

void __cudaRegisterFunction(void** module, const char* host, char* /*device*/, const char* name, int /*threadLimit*/,
                            uint3* /*thread*/, uint3* /*block*/, dim3* /*blockSize*/, dim3* /*gridSize*/,
                            int* /*warpSize*/) {
    addSymbol(module, host, name, 0);
}

void __cudaRegisterVar(void** module, char* host, char* /*device*/, const char* name, int /*isExternal*/,
                       std::size_t bytes, int /*isConstant*/, int /*isGlobal*/) {
    addSymbol(module, host, name, bytes);
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t sharedBytes, cudaStream_t stream) {
    configurations.push_back({grid, block, sharedBytes, stream, withCallers(requestFor(Call::Launch))});
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* sharedBytes, void* stream) {
    *grid = configurations.back().grid;
    *block = configurations.back().block;
    *sharedBytes = configurations.back().sharedBytes;
    *static_cast<cudaStream_t*>(stream) = configurations.back().stream;
    nextLaunch = configurations.back().launch;
    configurations.pop_back();
    return cudaSuccess;
}

cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* host) {
    *kernel = static_cast<cudaKernel_t>(const_cast<void*>(host));
    return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments, std::size_t sharedBytes,
                               cudaStream_t stream) {
    return cudaLaunchKernel(kernel, grid, block, arguments, sharedBytes, stream);
}
// NOLINTEND(readability-identifier-naming)

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, std::size_t sharedBytes,
                             cudaStream_t /*stream*/) {
    const Request request = nextLaunch.call == Call::Launch ? nextLaunch : withCallers(requestFor(Call::Launch));
    nextLaunch = {};
    return launch(kernel, request, grid, block, arguments, sharedBytes);
}

cudaError_t cudaMalloc(void** pointer, std::size_t bytes) {
    if (pointer == nullptr)
        return noted(cudaErrorInvalidValue);
    const Answer answer = ask(withCallers(requestFor(Call::Allocate, {bytes})));
    *pointer = reinterpret_cast<void*>(answer.value);
    return noted(answer.error);
}

cudaError_t cudaFree(void* pointer) {
    const cudaError_t error = synchronize();
    return error != cudaSuccess || pointer == nullptr ? error
                                                      : noted(ask(requestFor(Call::Free, {addressOf(pointer)})).error);
}

cudaError_t cudaMemcpy(void* target, const void* source, std::size_t count, cudaMemcpyKind kind) {
    if (kind < cudaMemcpyHostToHost || kind > cudaMemcpyDefault)
        return noted(cudaErrorInvalidMemcpyDirection);
    const cudaError_t error = synchronize();
    if (error != cudaSuccess || count == 0)
        return error;
    const Place to = placeOf(target, count);
    const Place from = placeOf(source, count);
    if (target == nullptr || source == nullptr || !suits(kind, to, from))
        return noted(cudaErrorInvalidValue);
    for (std::size_t done = 0; done < count; done += copyPieceBytes) {
        const std::size_t bytes = std::min(copyPieceBytes, count - done);
        const std::string piece = from == Place::Device
                                      ? ask(requestFor(Call::Read, {addressOf(source) + done, bytes})).payload
                                      : std::string(static_cast<const char*>(source) + done, bytes);
        if (to == Place::Device)
            ask(requestFor(Call::Write, {addressOf(target) + done}), piece);
        else
            piece.copy(static_cast<char*>(target) + done, bytes);
    }
    return cudaSuccess;
}

cudaError_t cudaMemset(void* target, int value, std::size_t count) {
    const Answer located = ask(requestFor(Call::Locate, {addressOf(target), count}));
    if (located.error != cudaSuccess || count == 0)
        return noted(located.error);
    if (static_cast<Place>(located.value) != Place::Device)
        return noted(cudaErrorInvalidValue);
    for (std::size_t done = 0; done < count; done += copyPieceBytes)
        ask(requestFor(Call::Write, {addressOf(target) + done}),
            std::string(std::min(copyPieceBytes, count - done), static_cast<char>(value)));
    return cudaSuccess;
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* source, std::size_t count, std::size_t offset,
                               cudaMemcpyKind kind) {
    char* target = nullptr;
    const cudaError_t error = locateSymbol(symbol, offset, count, target);
    return error != cudaSuccess ? error : cudaMemcpy(target, source, count, kind);
}

cudaError_t cudaMemcpyFromSymbol(void* target, const void* symbol, std::size_t count, std::size_t offset,
                                 cudaMemcpyKind kind) {
    char* source = nullptr;
    const cudaError_t error = locateSymbol(symbol, offset, count, source);
    return error != cudaSuccess ? error : cudaMemcpy(target, source, count, kind);
}

cudaError_t cudaDeviceSynchronize() {
    return synchronize();
}

cudaError_t cudaDeviceReset() {
    const std::lock_guard<std::recursive_mutex> lock(state().mutex);
    synchronize();
    for (const auto& symbol : state().symbols) // Loading a module again gives its variables their first values.
        symbol.second.module->isLoaded = false;
    return noted(ask(requestFor(Call::FreeAll)).error);
}

cudaError_t cudaPeekAtLastError() {
    ask(requestFor(Call::NoteErrorRead));
    return lastError;
}

cudaError_t cudaGetLastError() {
    const cudaError_t error = cudaPeekAtLastError();
    lastError = cudaSuccess;
    return error;
}

const char* cudaGetErrorName(cudaError_t error) {
    return textOf(error).name;
}

const char* cudaGetErrorString(cudaError_t error) {
    return textOf(error).description;
}

cudaError_t cudaGetDeviceCount(int* count) {
    *count = 1;
    return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
    *device = 0;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
    return noted(device == 0 ? cudaSuccess : cudaErrorInvalidDevice);
}

} // extern "C"
