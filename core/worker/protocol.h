#pragma once

#include "core/base/error.h"
#include "core/base/file_descriptor.h"
#include "core/base/members.h"
#include "core/compile/compiler.h"
#include "core/device/counters.h"
#include "core/device/device.h"
#include "core/device/launch_limits.h"
#include "core/device/result_keeper.h"

#include <variant>

/// What a worker and its client say to each other, on the worker's standard input and output.
///
/// The worker first writes its greeting, one line. After that each message is a little-endian u32 length and that
/// many bytes of CBOR: [id, [index of the body's type, body]]. The client sends one request at a time, and may follow
/// it with a Cancel. The worker answers with any number of KernelStates and Progresses and then one other reply, all
/// under the request's id. It exits when its input ends, whatever it is doing.
///
/// A worker that needs a file's contents sends NeedData. The client answers with DataParts, each followed by its bytes.
namespace kp::protocol {

/// Raise it with any change to the messages.
inline constexpr int version = 10;
inline constexpr std::string_view greetingStart = "kernelpad worker protocol ";

struct Cancel {};
/// Ends the worker whatever it is doing, and has its supervisor start another.
struct Restart {};
/// From the first of these on, the worker ends unless the next comes in time.
struct KeepAlive {
    unsigned seconds = 0;
};
KP_MEMBERS(KeepAlive, seconds)
struct ListCapabilities {};
struct ListDevices {};

struct OpenDevice {
    DeviceKind kind = DeviceKind::Gpu;
    unsigned index = 0;

    bool operator==(const OpenDevice&) const = default;
};
KP_MEMBERS(OpenDevice, kind, index)

struct ReadBuffer {
    std::size_t buffer = 0;
    BufferLayer layer = BufferLayer::After;
    std::uint64_t offset = 0;
    std::uint64_t count = 0;
};
KP_MEMBERS(ReadBuffer, buffer, layer, offset, count)

struct Summarize {
    BufferView view;
    std::size_t mostBins = 0;
};
KP_MEMBERS(Summarize, view, mostBins)

/// Answered with the Bytes of its doubles.
struct MakeThumbnail {
    BufferView view;
    Viewport viewport;
};
KP_MEMBERS(MakeThumbnail, view, viewport)

struct KeepResults {
    std::string id;
    std::optional<GivenResults> given;
};
KP_MEMBERS(KeepResults, id, given)

struct FindResults {
    std::string id;
};
KP_MEMBERS(FindResults, id)

struct Race {
    std::vector<LaunchPlan> others;
    TimingOptions options;
};
KP_MEMBERS(Race, others, options)

struct MeasureCeilings {};

// Device's calls. Allocation, ModuleImage, TextureImage and TensorMap are requests as they are.
struct FreeMemory {
    DeviceAddress allocation = 0;
};
KP_MEMBERS(FreeMemory, allocation)

struct WriteMemory {
    DeviceAddress target = 0;
    Bytes bytes;
};
KP_MEMBERS(WriteMemory, target, bytes)

struct ReadMemory {
    DeviceRange range;
};
KP_MEMBERS(ReadMemory, range)

struct DestroyTexture {
    TextureHandle texture = 0;
};
KP_MEMBERS(DestroyTexture, texture)

struct FindVariable {
    ModuleId module = 0;
    std::string symbol;
};
KP_MEMBERS(FindVariable, module, symbol)

struct LaunchKernel {
    ModuleId module = 0;
    KernelLaunch launch;
    SimulationPlan simulation;
};
KP_MEMBERS(LaunchKernel, module, launch, simulation)

/// The next bytes of what the worker asked for, or why there are no more.
struct DataPart {
    std::uint64_t bytes = 0;
    std::optional<std::string> problem;
};
KP_MEMBERS(DataPart, bytes, problem)

using RequestBody =
    std::variant<Cancel, ListCapabilities, CompileRequest, ListDevices, OpenDevice, LaunchPlan, TimingOptions,
                 ReadBuffer, Summarize, MakeThumbnail, CheckPlan, KeepResults, FindResults, Race, MeasureCeilings,
                 DataPart, Restart, KeepAlive, Allocation, FreeMemory, WriteMemory, ReadMemory, ModuleImage,
                 FindVariable, LaunchKernel, TextureImage, DestroyTexture, CounterRequest, TensorMap>;

struct Done {};

struct KernelState {
    bool isRunning = false;
};
KP_MEMBERS(KernelState, isRunning)

struct Progress {
    double fraction = 0;
};
KP_MEMBERS(Progress, fraction)

struct NeedData {
    std::string id; ///< Of a DataLink.
    std::uint64_t firstElement = 0;
    std::uint64_t elementBytes = 1;
    std::uint64_t count = 0;
};
KP_MEMBERS(NeedData, id, firstElement, elementBytes, count)

struct Found {
    bool isThere = false;
};
KP_MEMBERS(Found, isThere)

/// An Error, on its way to the client.
struct Failure {
    ErrorKind kind = ErrorKind::System;
    std::string message;
    std::optional<RefusedPart> refused; ///< Of a LaunchRefused.

    static Failure of(const std::exception& exception);
    [[noreturn]] void raise() const;
};
KP_MEMBERS(Failure, kind, message, refused)

using ReplyBody = std::variant<Done, KernelState, Progress, Failure, std::vector<int>, CompileOutput, DeviceList,
                               RunResult, TimingResult, Bytes, NeedData, ValueSummary, CheckOutcome, Found, RaceResult,
                               Ceilings, std::optional<DeviceRange>, ModuleId, TextureHandle, CounterReadings>;

template <typename Body>
struct Message {
    std::uint64_t id = 0;
    Body body;
};
using Request = Message<RequestBody>;
using Reply = Message<ReplyBody>;

void send(const FileDescriptor& output, const Request& request);
void send(const FileDescriptor& output, const Reply& reply);

/// Calls `use` on each buffer that a request describes.
void forEachSpec(RequestBody& request, const std::function<void(BufferSpec&)>& use);

// These block, give nothing once the other end has gone, and throw Error for what is not a message.
std::optional<Request> receiveRequest(const FileDescriptor& input);
std::optional<Reply> receiveReply(const FileDescriptor& input);

} // namespace kp::protocol
