#pragma once

#include "tests/gpu/either_device_test.h"

namespace kp::test {

/// Runs `kpad exec` on the simulator and on a GPU.
class WholeProgramTest : public EitherDeviceTest {
    Q_OBJECT

protected:
    static std::string program(const std::string& name) { return repositoryFile("tests/gpu/programs/" + name); }

    std::vector<std::string> execCommand(const std::string& file, const std::vector<std::string>& options) const {
        return with({"exec", file, "--device", isSimulated() ? "cpu" : "gpu"}, options);
    }

    /// It must end with this status.
    nlohmann::json exec(const std::vector<std::string>& options = {}, int status = 0,
                        const std::string& file = "k.cu") {
        return kpadReport(box(), execCommand(file, options), status, {sharedCacheVariable()});
    }

    /// Each as its kind and line, with any other line after a slash: "race 4/7, crash 9".
    static std::string placesOf(const nlohmann::json& report) {
        std::vector<std::string> places;
        for (const nlohmann::json& finding : report["findings"]) {
            const int other = finding["other_line"];
            places.push_back(fmt::format("{} {}{}", finding["kind"].get<std::string>(), finding["line"].get<int>(),
                                         other > 0 ? fmt::format("/{}", other) : ""));
        }
        return join(places, ", ");
    }

private Q_SLOTS:
    void initTestCase() {
        if (!findToolkit().hasNvcc())
            QSKIP("A whole program needs nvcc, which this machine lacks.");
    }
};

} // namespace kp::test
