#pragma once

#include "resources/runtime/stand_in/api_call.h"

#include <vector>

namespace kp::runtime {

struct Graph;
struct KernelWork;
struct Stream;

/// For each stream, how many pieces of its work come before some moment.
using Clock = std::map<std::uint64_t, std::uint64_t>;

/// Makes `clock` the later of the two, for each stream.
void join(Clock& clock, const Clock& other);
/// Of all streams, the destroyed ones too.
const Clock& queuedSoFar();

/// One thing that a stream or a graph's node does.
struct Work {
    cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
    std::function<void(const Work&, Stream&)> run = [](const Work&, Stream&) {};
    std::shared_ptr<const KernelWork> kernel;
    std::vector<std::shared_ptr<Graph>> bodies; ///< A child graph, or the branches of a conditional node.
    Callers callers = currentCallers();
};

struct Capture {
    cudaGraph_t graph = nullptr;
    std::uint64_t id = 0;
    const Stream* origin = nullptr;
    cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
    bool isInvalidated = false;
    bool hasEnded = false;
};

struct Stream {
    std::uint64_t id = 0;
    unsigned flags = cudaStreamDefault;
    int priority = 0;
    Clock clock;
    std::map<cudaLaunchAttributeID, cudaLaunchAttributeValue> attributes;
    std::shared_ptr<Capture> capture;
    std::vector<cudaGraphNode_t> frontier; ///< What the next captured node depends on.
};

Stream& streamOf(cudaStream_t handle);
/// The legacy stream is the first.
std::vector<Stream*> allStreams();

/// Does the work now, or adds it to the stream's capture.
void enqueue(Stream& stream, Work work);
/// Now, whether or not the stream is capturing.
void perform(const Work& work, Stream& stream);
/// Tells a check what the next launch or copy waits for. `position` is as in StreamPosition.
void tellOrder(const Stream& stream, std::uint64_t position);

/// The host waits. Each throws a kernel's fault, and fails during a capture.
void waitFor(Stream& stream);
void waitForDevice();

Work hostWork(std::function<void()> function);
Work recordWork(cudaEvent_t event);
Work waitWork(cudaEvent_t event);

// In capture.cpp.

/// Throws where the stream's capture is invalid, or where using the legacy stream makes another's so.
void checkCapture(Stream& stream);
void addCaptured(Stream& stream, Work work);
/// For a call that cannot be captured and is no part of any stream.
void forbidDuringCapture();
[[noreturn]] void invalidate(Capture& capture, cudaError_t error, const char* explanation);

// In pending_work.cpp. Until the host has waited for a stream's work, it must not touch what that work writes, nor
// change what it reads.

void holdBack(Range range, Use use, const Stream& stream);
void releaseUpTo(const Clock& clock);
void releaseAll();
bool wasAwaited(const Clock& clock);
Clock awaitedSoFar();

// In launches.cpp.

/// Shows what kernels have printed, as a GPU does when the host waits.
void flushPrinted();

} // namespace kp::runtime
