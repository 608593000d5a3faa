#include "resources/runtime/stand_in/timeline.h"

#include <algorithm>
#include <chrono>

namespace kp::runtime {
namespace {

// These are an H100's and its host's, from tests/samples/timed/events.cu.
constexpr double callUs = 3.5; ///< Of the host, to queue a launch, a copy or a fill.
constexpr double gapUs = 1.5;  ///< Between two pieces of work on one engine.
constexpr double copyLatencyUs = 5;
constexpr double pageableBytesPerUs = 8'000;
/// A shorter time between two calls is more this machine's than the program's.
constexpr double leastHostWorkUs = 1000;

/// Each does one thing at a time. Small kernels could share a GPU, which is left out.
enum Engine { Kernels, ToDevice, ToHost, EngineCount };

struct Timeline {
    std::map<std::uint64_t, std::vector<double>> ends; ///< For each stream, when each piece of its work ends.
    std::array<double, EngineCount> freeAt{};
    std::uint64_t stream = 0; ///< That of the work in hand.
    double hostUs = 0;
    double leftAtUs = 0; ///< When the host last left the runtime, really.
    int visits = 0;
    bool isTiming = false;
    std::uint64_t unpredictedWork = 0;

    double endOf(const Clock& clock) {
        double time = hostUs;
        for (const auto& [id, position] : clock)
            time = position > 0 ? std::max(time, ends.at(id).at(position - 1)) : time;
        return time;
    }

    void occupy(Engine engine, double microseconds, double& time) {
        hostUs += callUs;
        time = freeAt.at(engine) = std::max({time, hostUs, freeAt.at(engine)}) + microseconds;
    }
    void occupy(Engine engine, double microseconds) { occupy(engine, microseconds, ends.at(stream).back()); }
};

bool predicts() {
    return deviceFacts().memoryBytesPerUs > 0;
}

double realUs() {
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

} // namespace

RuntimeVisit::RuntimeVisit() {
    Timeline& timeline = only<Timeline>();
    if (const double away = realUs() - timeline.leftAtUs; timeline.visits++ == 0 && timeline.isTiming)
        timeline.hostUs += away >= leastHostWorkUs ? away : 0;
}

RuntimeVisit::~RuntimeVisit() {
    Timeline& timeline = only<Timeline>();
    if (--timeline.visits == 0 && timeline.isTiming) {
        timeline.hostUs = timeline.endOf(awaitedSoFar());
        timeline.leftAtUs = realUs();
    }
}

void startWork(const Stream& stream) {
    Timeline& timeline = only<Timeline>();
    const double start = timeline.endOf(stream.clock);
    timeline.ends[timeline.stream = stream.id].push_back(start);
}

EventTime timeOfEvent() {
    Timeline& timeline = only<Timeline>();
    timeline.isTiming = predicts();
    return {predicts() ? timeline.ends.at(timeline.stream).back() : realUs(), timeline.unpredictedWork};
}

bool isTiming() {
    return only<Timeline>().isTiming;
}

void timeComputation(const std::function<double()>& compute) {
    const double startUs = realUs();
    const double predictedUs = compute();
    Timeline& timeline = only<Timeline>();
    if (!timeline.isTiming)
        return;
    timeline.unpredictedWork += predictedUs > 0 ? 0 : 1;
    timeline.occupy(Kernels, gapUs + (predictedUs > 0 ? predictedUs : realUs() - startUs));
}

void timeFill(std::uint64_t bytes) {
    if (isTiming())
        only<Timeline>().occupy(Kernels, gapUs + static_cast<double>(bytes) / deviceFacts().memoryBytesPerUs);
}

void timeCopy(std::uint64_t bytes, CopyEnds ends, bool hasStream) {
    if (!isTiming())
        return;
    const auto isOnDevice = [](MemoryKind kind) { return kind == MemoryKind::Device || kind == MemoryKind::Managed; };
    const bool isWithin = isOnDevice(ends.source) && isOnDevice(ends.target);
    const bool isPageable = ends.source == MemoryKind::Pageable || ends.target == MemoryKind::Pageable;
    double rate = isWithin ? deviceFacts().memoryBytesPerUs / 2 : deviceFacts().linkBytesPerUs;
    rate = isPageable ? std::min(rate, pageableBytesPerUs) : rate;
    Timeline& timeline = only<Timeline>();
    timeline.hostUs = timeline.endOf(awaitedSoFar());
    double& time = hasStream ? timeline.ends.at(timeline.stream).back() : timeline.hostUs;
    timeline.occupy(isWithin ? Kernels : (isOnDevice(ends.target) ? ToDevice : ToHost),
                    (isWithin ? gapUs : copyLatencyUs) + static_cast<double>(bytes) / rate, time);
    timeline.hostUs = isPageable ? time : timeline.hostUs; // The host passes such memory through a pinned buffer.
}

float millisecondsBetween(const EventTime& start, const EventTime& end) {
    if (predicts())
        tell(NoteElapsedTime{start.unpredictedWork != end.unpredictedWork ? 1U : 0U});
    return static_cast<float>((end.microseconds - start.microseconds) / 1000);
}

} // namespace kp::runtime
