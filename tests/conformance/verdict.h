#pragma once

#include "core/device/device.h"
#include "tests/conformance/module_store.h"

#include <QTest>

namespace kp::test {

inline std::string rowName(const std::string& name, BuildMode mode) {
    return mode == BuildMode::Debug ? name + "-G" : name;
}

inline std::string unlessGpu(const std::string& device) {
    return device == simulatorInfo().name ? "The recording is the simulator's own, which proves nothing." : "";
}

/// Fails the test with the text that `check` returns or throws, unless that is empty.
inline void expectNoComplaint(const std::function<std::string()>& check) {
    std::string complaint;
    try {
        complaint = check();
    } catch (const std::exception& failure) {
        complaint = failure.what();
    }
    // Qt Test would cut a long message short.
    if (!complaint.empty())
        fmt::print("{}\n", complaint);
    QVERIFY2(complaint.empty(), "See the lines above.");
}

} // namespace kp::test
