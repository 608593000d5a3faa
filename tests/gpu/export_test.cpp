#include "core/base/limits.h"
#include "core/base/tool_run.h"
#include "tests/gpu/whole_program_test.h"

using namespace kp;
using namespace kp::test;

class ExportTest : public WholeProgramTest {
    Q_OBJECT

    /// A chain with a swap, a template, a struct with a pointer, a half, a constant, a define and a header.
    void writeProject(const std::string& hostCode) {
        box().write("inc/weights.h", "__constant__ float weights[3];\n");
        setSource(R"(#include <cuda_fp16.h>
            #include "weights.h"
            struct Row { int n; float* cells; };
            template <int Shift> __global__ void smooth(Row in, float* out, __half gain, double bias) {
                const int i = threadIdx.x;
                out[i] = float(gain) * (weights[0] * in.cells[i] + weights[2] * in.cells[(i + Shift) % in.n]) + bias * SCALE;
            }
            namespace last { __global__ void count(const float* out, int* in) { atomicAdd(in, out[threadIdx.x] > 1); } }
            )" + hostCode);
        box().write("p.kpad", R"toml(format = 1
            source = "k.cu"
            kernel = "smooth<3>"
            [build]
            defines = ["SCALE=2"]
            include_folders = ["inc"]
            instances = ["smooth<3>"]
            [launch."smooth<3>"]
            grid = "1"
            block = "32"
            repeat = "3"
            swap = "in.cells, out"
            arguments = { "in.n" = "32", "in.cells" = "rand(32)", out = "zeros(32)", gain = "1.5", bias = "0.1" }
            symbols = { weights = "rand(3)" }
            steps = [{ kernel = "last::count", grid = "1", block = "32", arguments = { in = "zeros(1)" } }]
            )toml");
        run({"--save", "out=out.bin", "--save", "in=in.bin"}, 0, "p.kpad");
    }

    void compareResults(const std::string& folder) {
        QVERIFY(box().read(folder + "/out.out.bin") == box().read("out.bin"));
        QVERIFY(box().read(folder + "/in_.out.bin") == box().read("in.bin"));
    }

    void runScript(const std::string& form, const std::string& name) {
        kpadReport(box(), {"export", "p.kpad", "--as", form, "-o", name + ".py"});
        const std::string cache = (box().folder() / "built").string();
        const ToolResult script = runTool({"python3", name + ".py"},
                                          {.workingFolder = box().folder(),
                                           .variables = {"TORCH_EXTENSIONS_DIR=" + cache, "CUPY_CACHE_DIR=" + cache}});
        QVERIFY2(script.succeeded, script.output.c_str());
        compareResults(name + "_files");
    }

    static bool has(const std::string& module) { return runTool({"python3", "-c", "import " + module}, {}).succeeded; }

private Q_SLOTS:
    void aProgramGivesTheSameBytes() {
        writeProject("int main() {}");
        kpadReport(box(), {"export", "p.kpad", "--as", "cuda", "-o", "alone.cu"});
        fs::remove_all(box().folder() / "inc");
        fs::remove(box().folder() / "k.cu");
        exec({"-I", "alone_files/source/inc"}, 0, "alone.cu");
        compareResults("alone_files");
    }

    void aProgramMakesItsTensorMap() {
        if (!isHopper())
            QSKIP("This needs an sm_90 GPU.");
        setSource(readFile(program("tile_copy.cu"), limits::sourceBytes));
        for (const std::string kernel : {"byValue", "byPointer"}) {
            const std::vector<std::string> launch{"--kernel", kernel,
                                                  "--grid",   "1",
                                                  "--block",  "1",
                                                  "--arg",    "map=tensormap(rand(8, 16), box=(2, 8))",
                                                  "--arg",    "column=4",
                                                  "--arg",    "row=3",
                                                  "--arg",    "out=zeros(16)"};
            run(with(launch, {"--save", "out=out.bin"}));
            kpadReport(box(), with({"export", "k.cu", "--as", "cuda", "-o", "alone.cu"}, launch));
            exec({}, 0, "alone.cu");
            QVERIFY(box().read("alone_files/out.out.bin") == box().read("out.bin"));
            KP_CONTAINS(kpadReport(box(), with({"export", "k.cu", "--as", "cupy", "-o", "a.py"}, launch), 2).dump(),
                        "tensor map");
        }
    }

    void aCuPyScriptGivesTheSameBytes() {
        if (isSimulated() || !has("cupy"))
            QSKIP("This needs a GPU and CuPy.");
        for (const char* hostCode : {"", "#include <vector>\nint main() { std::vector<int> unused; }"}) {
            writeProject(hostCode);
            runScript("cupy", *hostCode == 0 ? "with_nvrtc" : "with_nvcc");
        }
    }

    void aTorchExtensionGivesTheSameBytes() {
        if (isSimulated() || !has("torch"))
            QSKIP("This needs a GPU and PyTorch.");
        writeProject("");
        runScript("torch", "extension");
    }

    void theSourceIsNeverOverwritten() {
        setSource("__global__ void k() {}");
        KP_CONTAINS(kpadReport(box(), {"export", "k.cu", "--as", "cuda", "-o", "k.cu"}, 2).dump(), "would overwrite");
        QCOMPARE(box().read("k.cu"), "__global__ void k() {}");
    }
};

KP_TEST(ExportTest)
#include "export_test.moc"
