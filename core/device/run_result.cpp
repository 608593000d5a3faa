#include "core/device/run_result.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/units.h"

#include <fmt/format.h>

namespace kp {

std::string describeCutOutput() {
    return fmt::format("The kernel printed more than the limit of {} or {}, so part of its output is missing.",
                       formatBytes(limits::printfBytes), counted(limits::printfCalls, "call"));
}

} // namespace kp
