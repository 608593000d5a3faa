#include "core/base/limits.h"
#include "tests/gpu/whole_program_test.h"

using namespace kp;
using namespace kp::test;
using nlohmann::json;

/// The CUDA runtime's API, against what tests/gpu/programs/record.sh recorded on a GPU.
class RuntimeTest : public WholeProgramTest {
    Q_OBJECT

    /// Empty where the recordings hold for this machine.
    std::string whyOtherwise() {
        if (findToolkit().required().version.major < 13)
            return "The recordings are of CUDA 13, whose functions and errors differ from those before.";
        return isHopper() ? "" : "The recordings are of an sm_90 GPU.";
    }

    std::string outputOf(const std::string& name, const std::vector<std::string>& options = {}) {
        return box().kpad(execCommand(program(name + ".cu"), options), {sharedCacheVariable()}).output;
    }

    static std::string recorded(const std::string& name) {
        return readFile(program(name + ".txt"), limits::sourceBytes);
    }

private Q_SLOTS:
    void answersAsAGpuDid_data() {
        QTest::addColumn<QString>("name");
        for (const char* name :
             {"runtime_errors", "memory", "streams", "graphs", "textures", "launches", "device_runtime", "algorithms",
              "blas", "tensor_copies", "warpgroup_products", "sparse_products", "clusters"})
            QTest::newRow(name) << name;
    }

    void answersAsAGpuDid() {
        QFETCH(const QString, name);
        if (const std::string reason = whyOtherwise(); !reason.empty())
            QSKIP(reason.c_str());
        QCOMPARE(QString::fromStdString(outputOf(name.toStdString())).split('\n'),
                 QString::fromStdString(recorded(name.toStdString())).split('\n'));
    }

    void faultsStickAsOnAGpu() {
        if (const std::string reason = whyOtherwise(); !reason.empty())
            QSKIP(reason.c_str());
        std::string output;
        for (const char* fault : {"null", "far", "misaligned", "trap", "grid"})
            output += outputOf("faults", {"--", fault});
        QCOMPARE(output, recorded("faults"));
    }

    void tensorCopiesFaultWhereAGpuDoes() {
        if (const std::string reason = whyOtherwise(); !reason.empty())
            QSKIP(reason.c_str());
        for (const char* fault : {"corner", "negative", "target", "rank", "operation", "blank", "local"})
            QCOMPARE(outputOf("tensor_copies", {"--", fault}), fmt::format("{}: faults\n", fault));
    }

    void managedMemoryPassesItsOwnChecks() {
        if (!isSimulated() || findToolkit().required().version.major < 13)
            QSKIP("The program is written for CUDA 13, and a GPU is given no managed memory in tests.");
        QCOMPARE(exec({"--check"}, 0, program("managed.cu"))["launch_count"].get<int>(), 1);
    }
};

KP_TEST(RuntimeTest)
#include "runtime_test.moc"
