#include "core/program/recording.h"

namespace kp {

LaunchRecorder::LaunchRecorder(const Environment& /*environment*/, const LaunchMoment& /*moment*/, Device& /*device*/,
                               const fs::path& /*folder*/, const std::stop_token& /*stop*/) {
    throw missing("This version cannot record a launch.");
}

fs::path LaunchRecorder::finish(const RunResult& /*result*/) {
    throw missing("This version cannot record a launch.");
}

} // namespace kp
