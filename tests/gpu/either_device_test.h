#pragma once

#include "tests/cli/kpad_report.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

namespace kp::test {

/// Runs each test once on the simulator and once on a GPU, through kpad and in a folder of its own.
class EitherDeviceTest : public QObject {
    Q_OBJECT

protected:
    Sandbox& box() { return *m_sandbox; }
    bool isSimulated() const { return m_device == "cpu"; }
    void setSource(std::string_view source) { box().write("k.cu", source); }

    bool isHopper() {
        const std::string gpu = isSimulated() ? "H100" : kpadReport(box(), {"doctor"}).dump();
        return contains(gpu, "H100") || contains(gpu, "H200");
    }

    /// Of `kpad COMMAND FILE`, which must end with this status.
    nlohmann::json report(const char* command, const char* file, std::vector<std::string> options, int status) {
        options.insert(options.begin(), {command, file, "--device", m_device});
        return kpadReport(box(), options, status);
    }

    nlohmann::json run(std::vector<std::string> options, int status = 0, const char* file = "k.cu") {
        options.emplace_back("--no-timing");
        return report("run", file, std::move(options), status);
    }

    /// A buffer's values after a run, with spaces between them.
    std::string resultOf(const std::string& buffer, std::vector<std::string> options, const char* file = "k.cu") {
        options.insert(options.end(), {"--save", buffer + "=out.csv"});
        run(std::move(options), 0, file);
        return std::string(trim(replaceAll(replaceAll(box().read("out.csv"), ",", " "), "\n", " ")));
    }

private Q_SLOTS:
    void initTestCase_data() { // NOLINT(readability-identifier-naming): Qt Test looks for this name.
        QTest::addColumn<QString>("device");
        QTest::newRow("simulator") << "cpu";
        QTest::newRow("GPU") << "gpu";
    }

    void init() {
        QFETCH_GLOBAL(const QString, device);
        m_device = device.toStdString();
        m_sandbox.emplace();
        if (!isSimulated()) {
            KP_SKIP_WITHOUT_GPU();
        }
    }

private:
    std::optional<Sandbox> m_sandbox;
    std::string m_device;
};

/// Both lists in one.
inline std::vector<std::string> with(std::vector<std::string> options, const std::vector<std::string>& more) {
    options.insert(options.end(), more.begin(), more.end());
    return options;
}

} // namespace kp::test
