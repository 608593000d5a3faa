// Streams and events.

#include "resources/runtime/stand_in/streams.h"

#include "resources/runtime/stand_in/timeline.h"

#include <algorithm>
#include <cstdlib>
#include <optional>

/// Defined where the program was built with --default-stream per-thread.
extern "C" __attribute__((weak)) const bool kernelpadHasPerThreadStreams;

namespace kp::runtime {
namespace {

constexpr int greatestPriority = -5;

struct Event {
    unsigned flags = 0;
    Clock clock;
    std::optional<EventTime> time;
    std::shared_ptr<Capture> capture; ///< Where it was last recorded during one.
    std::vector<cudaGraphNode_t> frontier;
};

struct Streams {
    Stream legacy;
    Handles<cudaStream_t, Stream> others;
    Handles<cudaEvent_t, Event> events;
    std::uint64_t lastId = 0;
    Clock queued;
};

bool isBlocking(const Stream& stream) {
    return (stream.flags & cudaStreamNonBlocking) == 0;
}

/// The legacy stream and the blocking ones wait for each other.
void orderWithLegacy(Stream& stream) {
    Stream& legacy = only<Streams>().legacy;
    if (&stream != &legacy && isBlocking(stream))
        join(stream.clock, legacy.clock);
    if (&stream != &legacy)
        return;
    for (const auto& [handle, other] : only<Streams>().others.all()) {
        if (isBlocking(*other))
            join(legacy.clock, other->clock);
    }
}

cudaStream_t makeStream(unsigned flags, int priority) {
    require(flags <= cudaStreamNonBlocking);
    return only<Streams>().others.add(
        std::make_shared<Stream>(Stream{++only<Streams>().lastId, flags, std::clamp(priority, greatestPriority, 0)}));
}

Event& eventOf(cudaEvent_t handle) {
    return *only<Streams>().events.at(handle);
}

cudaEvent_t makeEvent(unsigned flags) {
    require(flags <= (cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess));
    require((flags & cudaEventInterprocess) == 0 || (flags & cudaEventDisableTiming) != 0);
    return only<Streams>().events.add(std::make_shared<Event>(Event{flags}));
}

void reach(const Clock& clock) {
    releaseUpTo(clock);
    flushPrinted();
    throwAnyFault();
}

void waitForEvent(cudaEvent_t handle) {
    const Event& event = eventOf(handle);
    if (event.capture && !event.capture->hasEnded)
        invalidate(*event.capture, cudaErrorCapturedEvent, "The host cannot wait for an event of a capture.");
    require(!event.capture);
    reach(event.clock);
}

void record(cudaEvent_t handle, Stream& stream, unsigned flags) {
    Event& event = eventOf(handle);
    if (!stream.capture || flags == cudaEventRecordExternal)
        return enqueue(stream, recordWork(handle));
    checkCapture(stream);
    event.capture = stream.capture;
    event.frontier = stream.frontier;
}

void makeWait(Stream& stream, cudaEvent_t handle, unsigned flags) {
    const Event& event = eventOf(handle);
    if (flags == cudaEventWaitExternal || (!event.capture && !stream.capture))
        return enqueue(stream, waitWork(handle));
    checkCapture(stream);
    if (!event.capture && event.time)
        invalidate(*stream.capture, cudaErrorStreamCaptureIsolation, "The event was recorded outside the capture.");
    if (!event.capture)
        return;
    require(!event.capture->hasEnded);
    if (stream.capture && stream.capture != event.capture)
        invalidate(*stream.capture, cudaErrorStreamCaptureMerge, "The event belongs to another capture.");
    if (&stream == &only<Streams>().legacy)
        invalidate(*event.capture, cudaErrorStreamCaptureImplicit, "The default stream cannot be captured.");
    stream.capture = event.capture;
    stream.frontier.insert(stream.frontier.end(), event.frontier.begin(), event.frontier.end());
}

} // namespace

void join(Clock& clock, const Clock& other) {
    for (const auto& [stream, position] : other)
        clock[stream] = std::max(clock[stream], position);
}

const Clock& queuedSoFar() {
    return only<Streams>().queued;
}

Stream& streamOf(cudaStream_t handle) {
    Streams& streams = only<Streams>();
    if (handle == nullptr)
        handle = &kernelpadHasPerThreadStreams != nullptr ? cudaStreamPerThread : cudaStreamLegacy;
    if (handle == cudaStreamLegacy)
        return streams.legacy;
    if (handle != cudaStreamPerThread)
        return *streams.others.at(handle);
    thread_local cudaStream_t own = nullptr;
    if (streams.others.all().count(own) == 0)
        own = makeStream(cudaStreamDefault, 0);
    return *streams.others.at(own);
}

std::vector<Stream*> allStreams() {
    std::vector<Stream*> streams{&only<Streams>().legacy};
    for (const auto& [handle, stream] : only<Streams>().others.all())
        streams.push_back(stream.get());
    return streams;
}

void tellOrder(const Stream& stream, std::uint64_t position) {
    if (only<Streams>().lastId == 0 || deviceFacts().wantsOrder == 0)
        return;
    Clock before = awaitedSoFar();
    join(before, stream.clock);
    std::string tail;
    for (const auto& [id, reached] : before) {
        const StreamPosition last{id, reached};
        tail.append(reinterpret_cast<const char*>(&last), sizeof last);
    }
    tell(NoteOrder{{stream.id, position}}, tail);
}

void perform(const Work& work, Stream& stream) {
    if (hasFaulted())
        return;
    orderWithLegacy(stream);
    startWork(stream);
    only<Streams>().queued[stream.id] = ++stream.clock[stream.id];
    const Attribution attribution(work.callers);
    if (work.kernel || work.type == cudaGraphNodeTypeMemcpy || work.type == cudaGraphNodeTypeMemset)
        tellOrder(stream, stream.clock[stream.id]);
    work.run(work, stream);
}

void enqueue(Stream& stream, Work work) {
    checkCapture(stream);
    if (stream.capture)
        return addCaptured(stream, std::move(work));
    perform(work, stream);
    static const char* const blocking = std::getenv("CUDA_LAUNCH_BLOCKING");
    if (work.kernel && blocking != nullptr && *blocking == '1')
        waitFor(stream);
}

void waitFor(Stream& stream) {
    checkCapture(stream);
    if (stream.capture)
        invalidate(*stream.capture, cudaErrorStreamCaptureUnsupported, "The host cannot wait for a capturing stream.");
    orderWithLegacy(stream);
    reach(stream.clock);
}

void waitForDevice() {
    for (const Stream* stream : allStreams()) {
        if (stream->capture)
            invalidate(*stream->capture, cudaErrorStreamCaptureUnsupported, "A stream is being captured.");
    }
    releaseAll();
    reach({});
}

Work hostWork(std::function<void()> function) {
    return {cudaGraphNodeTypeHost, [function = std::move(function)](const Work& /*work*/, Stream& stream) {
                releaseUpTo(stream.clock);
                flushPrinted();

                function();
            }};
}

Work recordWork(cudaEvent_t event) {
    return {cudaGraphNodeTypeEventRecord,
            [target = only<Streams>().events.at(event)](const Work& /*work*/, Stream& stream) {
                *target = {target->flags, stream.clock, timeOfEvent()};
            }};
}

Work waitWork(cudaEvent_t event) {
    return {cudaGraphNodeTypeWaitEvent,
            [source = only<Streams>().events.at(event)](const Work& /*work*/, Stream& stream) {
                join(stream.clock, source->clock);
            }};
}

void resetStreams() {
    only<Streams>().others.all().clear();
    only<Streams>().events.all().clear();
}

extern "C" {

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
    return apiCall(__func__, [&] { given(stream) = makeStream(cudaStreamDefault, 0); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
    return apiCall(__func__, [&] { given(stream) = makeStream(flags, 0); });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
    return apiCall(__func__, [&] { given(stream) = makeStream(flags, priority); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return apiCall(__func__, [&] {
        if (const Stream& ended = *only<Streams>().others.at(stream); isBlocking(ended))
            join(only<Streams>().legacy.clock, ended.clock);
        only<Streams>().others.remove(stream);
    });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
    if (least != nullptr)
        *least = 0;
    if (greatest != nullptr)
        *greatest = greatestPriority;
    return cudaSuccess;
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
    return apiCall(__func__, [&] { given(flags) = streamOf(stream).flags; });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
    return apiCall(__func__, [&] { given(priority) = streamOf(stream).priority; });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
    return apiCall(__func__, [&] { given(id) = streamOf(stream).id + 1; });
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
    return apiCall(__func__, [&] {
        streamOf(stream);
        given(device) = 0;
    });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaLaunchAttributeID id,
                                   const cudaLaunchAttributeValue* value) {
    return apiCall(__func__, [&] { streamOf(stream).attributes[id] = given(value); });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaLaunchAttributeID id, cudaLaunchAttributeValue* value) {
    return apiCall(__func__, [&] { given(value) = streamOf(stream).attributes[id]; });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return apiCall(__func__, [&] { waitFor(streamOf(stream)); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    return apiCall(__func__, [&] { waitFor(streamOf(stream)); });
}

cudaError_t cudaDeviceSynchronize() {
    return apiCall(__func__, waitForDevice);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    return apiCall(__func__, [&] { makeWait(streamOf(stream), event, flags); });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
    return apiCall(__func__, [&] {
        require(function != nullptr);
        enqueue(streamOf(stream), hostWork([=] { function(data); }));
    });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data, unsigned flags) {
    return apiCall(__func__, [&] {
        require(callback != nullptr && flags == 0);
        if (const std::shared_ptr<Capture> capture = streamOf(stream).capture)
            invalidate(*capture, cudaErrorStreamCaptureUnsupported, "Only cudaLaunchHostFunc can be captured.");
        if (hasFaulted()) // Unlike other work, it is told of a fault.
            return callback(stream, presentFault(), data);
        enqueue(streamOf(stream), hostWork([=] { callback(stream, cudaSuccess, data); }));
    });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
    return apiCall(__func__, [&] { given(event) = makeEvent(cudaEventDefault); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
    return apiCall(__func__, [&] { given(event) = makeEvent(flags); });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    return apiCall(__func__, [&] { only<Streams>().events.remove(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return apiCall(__func__, [&] { record(event, streamOf(stream), cudaEventRecordDefault); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
    return apiCall(__func__, [&] { record(event, streamOf(stream), flags); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return apiCall(__func__, [&] { waitForEvent(event); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    return apiCall(__func__, [&] { waitForEvent(event); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
    return apiCall(__func__, [&] {
        const auto timeOf = [](cudaEvent_t handle) {
            const Event& event = eventOf(handle);
            require(event.time.has_value(), cudaErrorInvalidResourceHandle, "An event has not been recorded.");
            require((event.flags & cudaEventDisableTiming) == 0, cudaErrorInvalidResourceHandle,
                    "An event was made with cudaEventDisableTiming.");
            return *event.time;
        };
        throwAnyFault();
        given(milliseconds) = millisecondsBetween(timeOf(start), timeOf(end));
        // A GPU may well have got there, so the call does not fail.
        if (!wasAwaited(eventOf(end).clock))
            tell(NoteEarlyTime{});
    });
}

} // extern "C"

} // namespace kp::runtime
