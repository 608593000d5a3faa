#pragma once

#include "core/base/error.h"
#include "tests/support/sandbox.h"

#include <nlohmann/json.hpp>

namespace kp::test {

/// Runs with --json, and throws unless the status is this one and agrees with the object.
inline nlohmann::json kpadReport(const Sandbox& box, std::vector<std::string> arguments, int status = 0,
                                 const std::vector<std::string>& variables = {}) {
    arguments.insert(std::ranges::find(arguments, "--"), "--json");
    const ProcessOutcome outcome = box.kpad(arguments, variables);
    nlohmann::json report = nlohmann::json::parse(outcome.output, nullptr, false);
    if (outcome.status != status || !report.is_object() || report["ok"] != (status == 0) ||
        report.contains("error") == (status == 0))
        throw badInput("Status {}, not {}:\n{}{}", outcome.status, status, outcome.output, outcome.errors);
    return report;
}

} // namespace kp::test
