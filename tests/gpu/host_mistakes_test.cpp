#include "tests/gpu/whole_program_test.h"

using namespace kp;
using namespace kp::test;
using nlohmann::json;

class HostMistakesTest : public WholeProgramTest {
    Q_OBJECT

    /// The argument chooses the case, so that it is compiled once. Each has a line of its own.
    static constexpr const char* mistakes = R"(#include <string>
        __global__ void store(int* x) { x[threadIdx.x] = 1; }
        __global__ void spin(volatile int* x) { while (*x == 0) {} }
        int main(int, char** arguments) {
            const std::string name = arguments[1];
            int *device, *pinned, *heap = (int*)calloc(8, 4), *none = nullptr;
            cudaMalloc((void**)&device, 32);
            cudaMallocHost(&pinned, 32);
            if (name == "launch") store<<<1, 2000>>>(device);
            if (name == "call") cudaSetDevice(99);
            if (name == "device pointer") return *device;
            if (name == "null") return *none;
            if (name == "host pointer") store<<<1, 8>>>(heap);
            if (name == "overrun") store<<<1, 9>>>(device);
            if (name == "long copy") cudaMemcpy(heap, device, 36, cudaMemcpyDeviceToHost);
            if (name == "short array") cudaMemcpy(calloc(1, 4), device, 32, cudaMemcpyDeviceToHost);
            if (name == "wrong way") cudaMemcpy(heap, device, 32, cudaMemcpyHostToDevice);
            if (name.find("freed") == 0) cudaFree(device), cudaFreeHost(pinned);
            if (name == "freed, in a kernel") store<<<1, 8>>>(device);
            if (name == "freed, in a copy") cudaMemcpy(heap, device, 4, cudaMemcpyDeviceToHost);
            if (name == "freed, on the host") return *pinned;
            if (name == "freed twice") cudaFree(device);
            if (name == "no wait") store<<<1, 8>>>(pinned);
            if (name == "no wait") return pinned[0] - 1;
            if (name == "deadlock") cudaMemset(device, 0, 4), spin<<<1, 1>>>(device);
            if (name == "asked") { store<<<1, 2000>>>(device); return cudaGetLastError() == cudaSuccess; }
            if (name == "tested") return cudaSetDevice(99) == cudaSuccess;
            if (name == "waived") (void)cudaSetDevice(99);
            if (name == "waited") { store<<<1, 8>>>(pinned); cudaDeviceSynchronize(); return pinned[0] - 1; }
            if (name == "signal") { spin<<<1, 1>>>(pinned); *pinned = 1; }
            if (name.find("beside") == 0) store<<<1, 4>>>(pinned), pinned[5] = pinned[4];
            if (name == "beside, no wait") return pinned[3] - 1;
            if (name.find("source") == 0) cudaMemcpyAsync(device, pinned, 16, cudaMemcpyDefault), pinned[4] = *pinned;
            if (name == "source changed") pinned[3] = 7;
            cudaMalloc(&heap, 4); cudaMalloc(&none, 4);
            if (name == "second on its line") return *none;
            cudaDeviceSynchronize();
        })";

private Q_SLOTS:
    void isAFindingOnItsLine_data() {
        QTest::addColumn<QString>("places");
        QTest::addColumn<QString>("words");
        QTest::addColumn<bool>("isSeenOnGpu");
        const auto add = [](const char* name, const char* places, const char* words, bool isSeenOnGpu = false) {
            QTest::newRow(name) << places << words << isSeenOnGpu;
        };
        add("launch", "ignored-error 9", "its kernel did not run", true);
        add("call", "ignored-error 10", "cudaSetDevice failed with cudaErrorInvalidDevice", true);
        add("device pointer", "device-pointer 11/7", "The host used device, which is the device's memory", true);
        add("null", "crash 12", "null pointer", true);
        add("host pointer", "host-pointer 13/2", "the host's memory");
        add("overrun", "out-of-bounds 2", "launch 1, of store on line 14");
        add("long copy", "bad-copy 15/7", "reads 36 bytes of device, which has 32");
        add("short array", "bad-copy 16", "malloc or new gave 4");
        add("wrong way", "bad-copy 17", "it needs cudaMemcpyDeviceToHost");
        add("freed, in a kernel", "use-after-free 2/18", "device, which had been freed");
        add("freed, in a copy", "use-after-free 20/18", "device, which had been freed");
        add("freed, on the host", "use-after-free 21/18", "pinned, which had been freed");
        add("freed twice", "use-after-free 22/18", "a second time");
        add("no wait", "race 24/23", "without waiting");
        add("beside, no wait", "race 32/31", "without waiting");
        add("source changed", "race 34/33", "changed pinned without waiting");
        add("second on its line", "device-pointer 36/35", "The host used none,", true);
        add("deadlock", "deadlock 3", "launch 1, of spin");
        add("signal", "unsupported 3", "unless the host is to write it");
        for (const char* name : {"asked", "tested", "waived", "waited", "beside", "source read"})
            add(name, "", "", true);
    }

    void isAFindingOnItsLine() {
        QFETCH(const QString, places);
        QFETCH(const QString, words);
        QFETCH(const bool, isSeenOnGpu);
        if (!isSimulated() && !isSeenOnGpu)
            QSKIP("Only the simulator's runtime sees this.");
        static const Sandbox folder;
        const json result =
            exec({"--", QTest::currentDataTag()}, places.isEmpty() ? 0 : (places.startsWith("unsupported") ? 2 : 1),
                 folder.write("mistakes.cu", mistakes));
        QCOMPARE(placesOf(result), places.toStdString());
        KP_CONTAINS(result.value("error", ""), words.toStdString());
    }

    void aTimeThatWasNotWaitedForGetsAWarning() {
        if (!isSimulated())
            QSKIP("On a GPU the call fails or not, as it happens.");
        box().write("k.cu", R"(int main() {
            cudaEvent_t start, stop;
            float time;
            cudaEventCreate(&start), cudaEventCreate(&stop);
            cudaEventRecord(start), cudaEventRecord(stop), cudaDeviceSynchronize();
            cudaEventElapsedTime(&time, start, stop);
            cudaEventRecord(stop);
            cudaEventElapsedTime(&time, start, stop);
            cudaEventSynchronize(stop);
            return cudaEventElapsedTime(&time, start, stop);
        })");
        const json diagnostics = exec()["diagnostics"];
        QCOMPARE(std::ranges::count(diagnostics, "warning", [](const json& each) { return each["severity"]; }), 1);
        QCOMPARE(diagnostics[0]["line"].get<int>(), 8);
        KP_CONTAINS(diagnostics[0]["message"].get<std::string>(), "cudaErrorNotReady");
    }
};

KP_TEST(HostMistakesTest)
#include "host_mistakes_test.moc"
