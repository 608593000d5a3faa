#include "core/base/text.h"
#include "core/base/tool_run.h"
#include "core/compile/adapt/adaptation.h"
#include "core/compile/nvrtc_options.h"
#include "core/compile/nvrtc_program.h"
#include "core/machine/build_flow.h"
#include "tests/bench/window/measuring.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_registry.h"
#include "ui/kit/code/source_editor.h"

#include <QTest>

namespace kp::bench {
namespace {

constexpr std::string_view withCub = R"(#include <cub/block/block_reduce.cuh>
__global__ void sum(const float* x, float* sums) {
    using Reduce = cub::BlockReduce<float, 256>;
    __shared__ Reduce::TempStorage storage;
    float sum = Reduce(storage).Sum(x[blockIdx.x * 256 + threadIdx.x] * EDIT);
    if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}
)";

constexpr std::string_view withGroups = R"(#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;
__global__ void sum(const float* x, float* sums) {
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    float sum = cg::reduce(warp, x[blockIdx.x * 256 + threadIdx.x] * EDIT, cg::plus<float>());
    if (warp.thread_rank() == 0) atomicAdd(sums, sum);
}
)";

constexpr std::string_view hostPart = R"(#include <vector>
int main() { std::vector<float> v(256); sum<<<1, 256>>>(v.data(), v.data()); }
)";

constexpr int linesPerPart = 20;

/// Each part has a helper, a template kernel, and a host function that launches it.
std::string longProgram(int lines) {
    std::string text = "#include <vector>\n#define CHECK(call) if ((call) != cudaSuccess) std::abort()\n";
    for (int part = 0; part < lines / linesPerPart; ++part) {
        text += replaceAll(R"(// Part @.
const int tile@ = 32;
inline float weigh@(float x, float y) { return x * 0.5f + y; }
template <typename T, int N>
__global__ void step@(const T* in, T* out, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = weigh@(in[i], in[(i + N) % n]);
}

void run@(const std::vector<float>& values) {
    const int n = 1 << 20;
    float *in, *out;
    CHECK(cudaMalloc(&in, n * sizeof(float)));
    CHECK(cudaMalloc(&out, n * sizeof(float)));
    CHECK(cudaMemcpy(in, values.data(), n * sizeof(float), cudaMemcpyHostToDevice));
    dim3 block(tile@ * 8);
    step@<float, tile@><<<(n + block.x - 1) / block.x, block>>>(in, out, n);
}

)",
                           "@", std::to_string(part));
    }
    return text;
}

void measureLiveBuild(std::string_view name, std::string_view kernel, std::string_view host) {
    const test::Sandbox sandbox;
    const Toolkit toolkit = findToolkit().required();
    const NvrtcApi api(toolkit);
    BuildFlow flow(sandbox.environment());
    flow.expectEdits();
    flow.warmUp();
    const fs::path path = sandbox.folder() / "sum.cu";
    const CompileRequest request{.sourcePath = path};
    std::array<std::vector<double>, 3> times;
    for (int round = 0; round < 10; ++round) {
        const std::string edited = replaceAll(kernel, "EDIT", std::to_string(round + 2));
        Stopwatch watch;
        const BuildInput input{
            .project = Project::forSource(path), .unsavedFiles = {{path, edited + std::string(host)}}, .isDraft = true};
        const BuildResult result = flow.build(input, request.target);
        times[0].push_back(watch.milliseconds());

        NvrtcProgram program(api, path, edited);
        watch = {};
        const nvrtcResult plain = program.compile(nvrtcOptions(request, toolkit), {});
        times[1].push_back(watch.milliseconds());

        sandbox.write("sum.cu", edited);
        watch = {};
        const ToolResult nvcc =
            runTool({toolkit.requiredNvcc(), "-cubin", "-arch=sm_90", "sum.cu"}, {sandbox.folder()});
        times[2].push_back(watch.milliseconds());
        if (!result.build || result.cacheUse != CacheUse::Miss || plain != NVRTC_SUCCESS || !nvcc.succeeded)
            throw systemFailure("The edited kernel was not compiled by all three. {}", result.log);
    }
    const auto warm = [&](std::size_t index) { return std::span(times.at(index)).subspan(1); };
    const auto ratio = [&](std::size_t index) {
        return fmt::format("{}: {:.1f} times", describe(warm(index)),
                           summarize(warm(index)).median / summarize(warm(0)).median);
    };
    report(fmt::format("{}, first build", name), fmt::format("{:.0f} ms", times[0].front()));
    report("  after an edit", describe(warm(0)));
    report("  plain NVRTC", ratio(1));
    report("  nvcc -cubin", ratio(2));
}

} // namespace

void measureLiveBuilds() {
    const test::IsolatedHome home;
    measureLiveBuild("CUB", withCub, "");
    measureLiveBuild("Cooperative groups", withGroups, "");
    measureLiveBuild("CUB, with main()", withCub, hostPart);
}

void measureScan() {
    const Toolkit toolkit = findToolkit().required();
    for (const int lines : {1'000, 10'000, 100'000}) {
        const CompileRequest request{.sourcePath = "/nonexistent/long.cu", .source = longProgram(lines)};
        std::vector<double> times;
        for (int round = 0; round < 9; ++round) {
            const Stopwatch watch;
            const adapt::ScannedSource source(request, toolkit);
            const adapt::Adaptation adaptation(source, {}, {});
            times.push_back(watch.milliseconds() * 1000 / lines);
            const auto& uses = source.kernels.uses;
            if (std::ssize(uses) != lines / linesPerPart || uses.back().site->gridSides[0].text.empty() ||
                adaptation.hostLines.size() < uses.size())
                throw systemFailure("The scan missed a launch.");
        }
        report(fmt::format("{}, for each 1,000", counted(lines, "line")), describe(times));
    }
}

void measureTyping() {
    const test::IsolatedHome home;
    const test::Sandbox sandbox;
    OpenWindow window(sandbox.write("long.cu", longProgram(20'000)));
    window.waitUntilIdle();
    ui::SourceEditor& editor = *window->workspace().source().editor();
    window->activateWindow();
    editor.setFocus();
    std::vector<double> keys;
    std::vector<double> builds;
    for (const int line : {9, 10'009, 19'989}) {
        editor.goTo(line, 0);
        idle(500);
        for (const char key : std::string_view("out[0] = fmaf(__sinf(in[threadIdx.x]), weigh0(1, 2), 3); /* a { */ ")) {
            const StallMeter meter;
            QTest::keyClick(&editor, key);
            idle(key == ' ' ? 400 : 120);
            keys.push_back(meter.longestMilliseconds());
        }
        const StallMeter meter;
        while (!window->live().isSettled())
            idle(100);
        idle(300);
        builds.push_back(meter.longestMilliseconds());
        if (window->session().isOutdated())
            throw systemFailure("The typed text did not compile.");
    }
    report("20,000 lines: longest stall after each key", describe(keys));
    report("  while the live build of 1,000 kernels arrives", describe(builds));
}

} // namespace kp::bench
