#include "app/kpad/verdict_report.h"

#include "app/kpad/build_step.h"
#include "app/kpad/run_report.h"

namespace kp::cli {

namespace {

Json mismatchJson(const std::optional<Mismatch>& mismatch) {
    if (!mismatch)
        return nullptr;
    return {{"index", mismatch->element},
            {"place", mismatch->place},
            {"actual", mismatch->actual},
            {"expected", mismatch->expected}};
}

} // namespace

void reportChecks(const Run& run, Report& report) {
    for (const std::string& warning : run.warnings)
        reportWarning(warning, report);
    for (const BufferCheck& check : run.checks) {
        report["checks"].push_back({{"buffer", check.name},
                                    {"against", check.against},
                                    {"ok", check.isRight()},
                                    {"elements", check.elements},
                                    {"differing", check.differing},
                                    {"untouched", check.untouched},
                                    {"written", check.wasWritten},
                                    {"largest_error", check.largestError},
                                    {"first", mismatchJson(check.first)},
                                    {"worst", mismatchJson(check.worst)},
                                    {"message", check.describe()}});
        narrate(report, check.describe());
    }
    if (run.verdict() == RunVerdict::Wrong)
        report.fail(ExitStatus::KernelAtFault, report.isJson() ? run.summary() : "The result is wrong.");
}

} // namespace kp::cli
