#include "tests/gpu/either_device_test.h"
#include "tests/support/run_rig.h"

using namespace kp;
using namespace kp::test;

class TextureTest : public EitherDeviceTest {
    Q_OBJECT

    /// What the expression gives for each `x` of the list, where `t` is the texture.
    std::string sample(std::string_view expression, const std::string& texture, const std::string& places) {
        setSource(fmt::format("__global__ void f(cudaTextureObject_t t, const float* at, float* out) {{ float x = "
                              "at[threadIdx.x]; out[threadIdx.x] = {}; }}",
                              expression));
        const std::string count = std::to_string(std::ranges::count(places, ',') + 1);
        return resultOf("out", {"--grid", "1", "--block", count, "--arg", "t=" + texture, "--arg",
                                "at=array([" + places + "])", "--arg", "out=zeros(" + count + ")"});
    }

private Q_SLOTS:
    void addressesAndFiltersInOneDimension() {
        const auto along = [&](const std::string& options, const std::string& places) {
            return sample("tex1D<float>(t, x)", "texture(array([10, 20, 30, 40])" + options + ")", places);
        };
        QCOMPARE(along("", "-1, 0.9, 1, 9"), "10 10 20 40");
        QCOMPARE(along(", address=border", "-0.5, 3.5, 4"), "0 40 0");
        QCOMPARE(along(", filter=linear", "0, 0.5, 1, 1.75, 9"), "10 10 15 22.5 40");
        QCOMPARE(along(", filter=linear, address=border", "0, 4"), "5 20");
        QCOMPARE(along(", normalized=true, address=wrap", "-0.125, 0.375, 1.125"), "40 20 10");
        QCOMPARE(along(", normalized=true, address=mirror", "-0.125, 1.125, 1.375"), "10 40 30");
        QCOMPARE(sample("tex1Dfetch<int>(t, (int)x)", "texture(arange(5, 9))", "-1, 0, 3, 4"), "0 5 8 0");
    }

    void samplesInTwoAndThreeDimensions() {
        QCOMPARE(
            sample("tex2D<float>(t, x, 1.0f)", "texture(fromfunction(100 * i + j, 2, 3), filter=linear)", "0.5, 2"),
            "50 51.5");
        QCOMPARE(sample("tex2D<float>(t, x, x)", "texture(fromfunction(1 + 10 * i + j, 2, 4), address=(border, clamp))",
                        "3.5, 4.5"),
                 "14 0");
        QCOMPARE(sample("tex3D<float>(t, 3.5f, 2.5f, x)",
                        "texture(fromfunction(100 * i + 10 * j + k, 2, 3, 4), filter=linear)", "0.5, 1.25"),
                 "23 98");
        QCOMPARE(sample("tex2Dgather<float4>(t, x, 1.0f).y", "texture(fromfunction(10 * i + j, 2, 3))", "1, 2"),
                 "11 12");
    }

    void readsAPictureAsFractionsOrAsItIs() {
        const std::string picture = "@" + repositoryFile("tests/samples/data/rgb.png").string();
        QCOMPARE(sample("tex2D<uchar4>(t, x, 1.5f).y", picture, "0.5, 2.5"), "100 160");
        QCOMPARE(
            sample("roundf(255 * tex2D<float4>(t, x, 0.5f).z)", "texture(" + picture + ", filter=linear)", "0.5, 1"),
            "20 35");
    }

    void writesAndReadsASurface() {
        setSource(R"(__global__ void f(cudaSurfaceObject_t s, int dx) {
            int x = threadIdx.x + dx, y = threadIdx.y;
            surf2Dwrite(surf2Dread<int>(s, 4 * x, y, cudaBoundaryModeZero) * 2 + 1, s, 4 * x, y);
        })");
        const std::vector<std::string> launch{"--grid", "1",     "--block",
                                              "3,2",    "--arg", "s=surface(fromfunction(10 * i + j, 2, 3), type=int)"};
        QCOMPARE(resultOf("s", with(launch, {"--arg", "dx=0"})), "1 3 5 21 23 25");
        QCOMPARE(resultOf("s", with(launch, {"--arg", "dx=0", "--repeat", "2"})), "3 7 11 43 47 51");
        QVERIFY(run(with(launch, {"--arg", "dx=1"}), 1)["findings"].size() == 1);
    }

    void writesSurfacesOfOneAndThreeDimensions() {
        setSource(R"(__global__ void f(cudaSurfaceObject_t line, cudaSurfaceObject_t cube) {
            surf1Dwrite(make_uchar2(threadIdx.x, 9), line, 2 * threadIdx.x);
            surf3Dwrite(5.0f, cube, 4, 0, threadIdx.x);
        })");
        const std::vector<std::string> launch{"--grid",  "1",
                                              "--block", "2",
                                              "--arg",   "line=surface(zeros(2), type=uchar2)",
                                              "--arg",   "cube=surface(zeros(2, 1, 3), type=float)"};
        QCOMPARE(resultOf("line", launch), "x y 0 9 1 9");
        QCOMPARE(resultOf("cube", launch), "0 5 0 0 5 0");
    }

    void guessesATextureAndRefusesWhatAGpuWouldIgnore() {
        setSource(R"(__global__ void f(cudaTextureObject_t image, float* out, int width, int height) {
            int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
            if (x < width && y < height) out[y * width + x] = tex2D<float>(image, x, y);
        })");
        QVERIFY(run({"--expect", "out=image[i, j]"})["verdict"] == "right");
        KP_CONTAINS(run({"--arg", "image=texture(ones(4, 4), address=wrap)"}, 2)["error"], "normalized=true");
        KP_CONTAINS(run({"--arg", "image=surface(ones(4, 4))"}, 2)["error"], "cannot be given a surface");
    }

    void theSimulatorSamplesAsTheGpuDoes() {
        if (isSimulated())
            QSKIP("This compares the two devices, which the GPU's row does.");
        RunRig gpu("gpu");
        RunRig simulator("cpu");
        constexpr std::array calls{"tex1D<float>(t, p.x)", "tex2D<float>(t, p.x, p.y)",
                                   "tex3D<float>(t, p.x, p.y, p.z)"};
        constexpr std::array shapes{"13", "8, 13", "5, 8, 13"};
        for (std::size_t rank = 0; rank < calls.size(); ++rank) {
            const std::string source =
                fmt::format("__global__ void f(cudaTextureObject_t t, const float4* at, float* out) {{ int i = "
                            "blockIdx.x * 256 + threadIdx.x; float4 p = at[i]; out[i] = {}; }}",
                            calls.at(rank));
            for (const char* filter : {"point", "linear"}) {
                for (const char* address : {"clamp", "border", "wrap", "mirror"}) {
                    const LaunchSetup setup{
                        .grid = "8",
                        .block = "256",
                        .arguments = {{"t", fmt::format("texture(rand({}), filter={}, address={}, normalized=true)",
                                                        shapes.at(rank), filter, address)},
                                      {"at", "randn(2048)"},
                                      {"out", "zeros(2048)"}}};
                    QCOMPARE(outcomeOf(gpu.launch(source, setup)), "completed");
                    QCOMPARE(outcomeOf(simulator.launch(source, setup)), "completed");
                    const auto real = gpu.values<float>("out");
                    const auto simulated = simulator.values<float>("out");
                    double worst = 0;
                    for (std::size_t index = 0; index < real.size(); ++index)
                        worst = std::max<double>(worst, std::abs(real[index] - simulated[index]));
                    QVERIFY2(worst <= (filter == std::string("point") ? 0 : 3.0 / 256),
                             fmt::format("{}: {}", setup.arguments[0].text, worst).c_str());
                }
            }
        }
    }
};

KP_TEST(TextureTest)

#include "texture_test.moc"
