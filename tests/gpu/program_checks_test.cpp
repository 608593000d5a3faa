#include "tests/cli/kpad_report.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

using namespace kp;
using namespace kp::test;
using nlohmann::json;

/// What a check finds only in a whole program, on the simulator: memory from cudaMalloc, and streams.
class ProgramChecksTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

private Q_SLOTS:
    void initTestCase() {
        if (!findToolkit().hasNvcc())
            QSKIP("A whole program needs nvcc, which this machine lacks.");
        m_box.write("k.cu", R"(#include <string>
            __global__ void put(int* x) { x[threadIdx.x] = threadIdx.x; }
            __global__ void add(const int* x, int* y) { y[threadIdx.x] = x[threadIdx.x] + 1; }
            __global__ void copy(const int* x, int* y) { y[threadIdx.x] = x[threadIdx.x]; }
            int main(int, char** arguments) {
                const std::string name = arguments[1];
                int *x, *y, *pinned, host[32] = {};
                cudaMalloc(&x, 128), cudaMalloc(&y, 128), cudaMallocHost(&pinned, 128);
                cudaStream_t one, other;
                cudaStreamCreate(&one), cudaStreamCreate(&other);
                cudaEvent_t done;
                cudaEventCreate(&done);
                if (name == "filled") cudaMemset(x, 0, 128);
                if (name == "half copied") cudaMemcpy(x, host, 64, cudaMemcpyDefault);
                if (name == "filled" || name == "half copied" || name == "unwritten") add<<<1, 32>>>(x, y);
                if (name == "only copied") copy<<<1, 32>>>(x, y);
                if (name == "short grid") put<<<1, 24>>>(y), cudaMemcpy(host, y, 128, cudaMemcpyDefault);
                if (name.find("streams") == 0) put<<<1, 16, 0, one>>>(x);
                if (name == "streams, event") cudaEventRecord(done, one), cudaStreamWaitEvent(other, done);
                if (name == "streams, waited") cudaStreamSynchronize(one);
                if (name == "streams, default between") put<<<1, 1>>>(y);
                if (name == "streams, apart") put<<<1, 16, 0, other>>>(x + 16);
                else if (name == "streams, copy") cudaMemcpyAsync(pinned, x, 64, cudaMemcpyDefault, other);
                else if (name.find("streams") == 0) add<<<1, 16, 0, other>>>(x, y);
                cudaDeviceSynchronize();
            })");
    }

    void findsNothingInThrustAndCub() {
        const std::string program = repositoryFile("tests/gpu/programs/algorithms.cu");
        QCOMPARE(kpadReport(m_box, {"exec", program, "--check"}, 0, {sharedCacheVariable()})["findings"].dump(), "[]");
    }

    void findsOnlyWhatIsWrong_data() {
        QTest::addColumn<QString>("expected");
        for (const char* name : {"filled", "only copied", "streams, event", "streams, waited",
                                 "streams, default between", "streams, apart"})
            QTest::newRow(name) << "";
        QTest::newRow("unwritten") << "uninitialized 3";
        QTest::newRow("half copied") << "uninitialized 3";
        QTest::newRow("short grid") << "unwritten-output 17";
        QTest::newRow("streams") << "race 24";
        QTest::newRow("streams, copy") << "race 23";
    }

    void findsOnlyWhatIsWrong() {
        QFETCH(QString, expected);
        const int status = expected.isEmpty() || expected.startsWith("unwritten-output") ? 0 : 1;
        const json report = kpadReport(m_box, {"exec", "k.cu", "--check", "--", QTest::currentDataTag()}, status,
                                       {sharedCacheVariable()});
        std::vector<std::string> found;
        for (const char* list : {"findings", "hints"}) {
            for (const json& each : report[list])
                found.push_back(fmt::format("{} {}", each["kind"].get<std::string>(), each["line"].get<int>()));
        }
        QCOMPARE(join(found, ", "), expected.toStdString());
    }
};

KP_TEST(ProgramChecksTest)
#include "program_checks_test.moc"
