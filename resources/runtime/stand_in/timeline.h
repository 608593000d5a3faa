#pragma once

// The times that events give. Work is done at once here, so on the local simulator a GPU's timeline is kept beside it,
// on which each launch and copy takes its predicted time.

#include "resources/runtime/stand_in/streams.h"

namespace kp::runtime {

struct EventTime {
    double microseconds = 0;
    std::uint64_t unpredictedWork = 0; ///< How much there has been so far.
};

/// Marks a call of the runtime. What the host does between two counts too, as it would beside a GPU.
class RuntimeVisit {
public:
    RuntimeVisit();
    RuntimeVisit(const RuntimeVisit&) = delete;
    RuntimeVisit& operator=(const RuntimeVisit&) = delete;
    ~RuntimeVisit();
};

/// Before the stream's clock moves on to its next work. The functions below then concern that work.
void startWork(const Stream& stream);
EventTime timeOfEvent();
/// Whether a launch's time may be asked for.
bool isTiming();
/// `compute` gives its predicted time in microseconds, or else 0.
void timeComputation(const std::function<double()>& compute);
void timeFill(std::uint64_t bytes);
/// Without a stream, the copy is the host's own work.
void timeCopy(std::uint64_t bytes, CopyEnds ends, bool hasStream);

float millisecondsBetween(const EventTime& start, const EventTime& end);

} // namespace kp::runtime
