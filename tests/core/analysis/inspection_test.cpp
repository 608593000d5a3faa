#include "core/analysis/inspect/inspection.h"
#include "core/base/checksums.h"
#include "core/cache/scan.h"
#include "core/machine/build_flow.h"
#include "tests/core/compile/workbench.h"
#include "tests/support/checks.h"
#include "tests/support/delayed_stop.h"
#include "tests/support/sample_binaries.h"
#include "tests/support/test_registry.h"

namespace kp::test {
namespace {

CacheItem itemOf(const Workbench& bench, const BuildResult& result) {
    for (const CacheItem& item : listItems({{bench.cacheRoot, Tool::Kernelpad}})) {
        if (result.build && item.id == result.build->id)
            return item;
    }
    throw badInput("The build is not in the cache. {}", result.log);
}

Inspection buildAndInspect(Workbench& bench) {
    return inspectItem(bench.sandbox.environment(), itemOf(bench, bench.build()));
}

/// "main.cu .a.cuh* ..b.cuh": a dot for each level, and a star for a change. Of the toolkit's, the first level.
std::string treeOf(const Inspection& inspection) {
    std::vector<std::string> names;
    for (const IncludedFile& file : inspection.includes) {
        if (!file.isToolkits || file.depth == 1)
            names.push_back(std::string(file.depth, '.') + file.path.filename().string() +
                            (file.hasChanged ? "*" : ""));
    }
    return join(names, " ");
}

std::string differencesIn(const std::vector<Difference>& rows) {
    std::string text;
    for (const Difference& row : rows)
        text += row.differs() ? fmt::format("{}: {} / {}\n", row.name, row.left, row.right) : "";
    return text;
}

} // namespace

class InspectionTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    const Environment m_environment = m_box.environment();

    BinaryImage sampleImage(const char* name) const {
        return inspectFile(m_environment, samplePath(name)).images.at(0);
    }

    Environment withNvdisasm(const std::string& script) const {
        Environment environment = m_environment;
        environment.toolkit.disassemblers = {m_box.write("nvdisasm", "#!/bin/sh\n" + script)};
        fs::permissions(environment.toolkit.disassemblers.front(), fs::perms::owner_all);
        return environment;
    }

private Q_SLOTS:
    void asksEachNvdisasmUntilOneReadsTheCode() {
        KP_SKIP_WITHOUT_NVDISASM();
        const BinaryImage image = sampleImage("12.8-sm_90a.cubin");
        Environment environment = withNvdisasm("echo Cannot decode architecture >&2; exit 1");
        KP_REFUSES(disassemble(environment, image), "Targets before sm_75 need the nvdisasm of CUDA 13.0 or earlier");
        environment.toolkit.disassemblers.push_back(m_environment.toolkit.disassemblers.front());
        QCOMPARE(disassemble(environment, image), disassemble(m_environment, image));
    }

    void showsAnEntryWithItsIncludeTree() {
        Workbench bench("#include \"util/a.cuh\"\n#include <cuda_fp16.h>\n# include \"b.cuh\"\n#include \"d.cuh\"\n"
                        "__global__ void fill(float* out) { *out = VALUE; }");
        bench.sandbox.write("util/a.cuh", "#include \"../b.cuh\"\n#define NEXT \"c.cuh\"\n#include NEXT\n");
        bench.sandbox.write("util/c.cuh", "");
        bench.sandbox.write("b.cuh", "#pragma once\n");
        bench.sandbox.write("d.cuh", "");
        bench.sandbox.write("main.cu", bench.request.source);
        bench.request.options.defines = {{"VALUE", "3"}};
        const Inspection inspection = buildAndInspect(bench);
        QCOMPARE(treeOf(inspection), "main.cu .a.cuh ..b.cuh ..c.cuh .cuda_fp16.h .d.cuh");
        QCOMPARE(signatureOf(inspection.images.at(0).kernels.at(0)), "fill(float* out)");
        QCOMPARE(inspection.sources.at(0).text, bench.request.source);
        QCOMPARE(inspection.facts.at(2).text, "VALUE=3");
        QVERIFY(inspection.problem.empty() && !inspection.images[0].sections.empty());

        const Project project = projectOf(*inspection.build);
        QVERIFY(BuildFlow(bench.sandbox.environment()).build({project}, project.targets.at(0)).cacheUse ==
                CacheUse::Hit);

        fs::remove(bench.sandbox.folder() / "util/c.cuh");
        QCOMPARE(treeOf(inspectFile(m_environment, inspection.item->path())),
                 "main.cu .a.cuh ..b.cuh ..c.cuh* .cuda_fp16.h .d.cuh");
    }

    void takesDamageForAResult() {
        Workbench bench("__global__ void k() {}");
        const CacheItem item = itemOf(bench, bench.build());
        fs::resize_file(item.path(), 200);
        KP_CONTAINS(inspectItem(m_environment, item).problem, "not as long as it says");
        fs::remove(item.path());
        KP_REFUSES(inspectItem(m_environment, item), "no longer there");

        const fs::path cut = m_box.write("cut", sampleContents("11.8-sm_52.cubin").substr(0, 900));
        KP_CONTAINS(inspectFile(m_environment, cut).problem, "cut short");
        KP_REFUSES(inspectFile(m_environment, samplePath("kernels.cu")), "is not a CUBIN, PTX or fatbin");
        KP_REFUSES(inspectFile(m_environment, m_box.write("empty.cubin", "")), "is empty");
    }

    void opensAndExportsAFramedFile() {
        const std::string cubin = sampleContents("12.8-sm_90a.cubin");
        const std::string stored = cubin.substr(0, cubin.size() - 1);
        const Inspection inspection =
            inspectFile(m_environment, m_box.write("copy", sha1Hex(asBytes(stored)) + stored));
        exportImage(inspection.images.at(0), m_box.folder() / "out.cubin");
        QVERIFY(m_box.read("out.cubin") == cubin);
        KP_REFUSES(exportImage(inspection.images[0], m_box.folder() / "out.ptx"), "There is no PTX");
        KP_REFUSES(exportImage(inspection.images[0], m_box.folder() / "out.txt"), "must end in");
    }

    void comparesInputsAndResources() {
        Workbench bench("#include \"a.cuh\"\n__global__ void k(int* out) { __shared__ int tile[SIZE];"
                        " tile[*out] = 1; __syncthreads(); *out = tile[threadIdx.x]; }");
        bench.sandbox.write("a.cuh", "");
        bench.request.options.defines = {{"SIZE", "64"}, {"SAME", "1"}};
        const Inspection before = buildAndInspect(bench);
        QCOMPARE(differencesIn(compare(before, before).inputs), "");

        bench.sandbox.write("a.cuh", "\n");
        bench.request.options.defines = {{"SIZE", "128"}, {"SAME", "1"}};
        bench.request.options.usesFastMath = true;
        const Comparison comparison = compare(before, buildAndInspect(bench));
        QCOMPARE(differencesIn(comparison.inputs), "Define SIZE: 64 / 128\nHeader a.cuh: e3b0c44298fc / 01ba4719c80b\n"
                                                   "Option --use_fast_math:  / given\n");
        QCOMPARE(differencesIn(comparison.resources), "k: shared: 256 B / 512 B\n");
    }

    void disassemblesBothAbis() {
        KP_SKIP_WITHOUT_NVDISASM();
        for (const char* name : {"12.8-sm_90a.cubin", "13.0-zstd.fatbin"}) {
            const std::string sass = disassemble(m_environment, sampleImage(name));
            const std::string saxpy(sassOfKernel(sass, "saxpy"));
            QVERIFY2(saxpy.starts_with("saxpy:\n") && saxpy.ends_with("  EXIT\n"), sass.c_str());
            KP_CONTAINS(saxpy, "\n        FFMA ");
            KP_CONTAINS(saxpy, "\n    @P0 EXIT\n");
            QVERIFY(!contains(saxpy, "STS") && !contains(sass, "/*") && !contains(sass, ".L_x_"));
            KP_CONTAINS(sassOfKernel(sass, "_ZN4demo5tiledILi64EEEvc4WidesPf"), "// demo::tiled<64>(char, Wide");
            QVERIFY(sassOfKernel(sass, "sax").empty());
        }
    }

    void saysWhyThereIsNoSass() {
        const BinaryImage image = sampleImage("12.8-sm_90a.cubin");
        KP_REFUSES(disassemble(m_environment, sampleImage("11.8-compute_90.ptx")), "has no SASS");
        KP_REFUSES(disassemble({}, image), "kpad doctor --install");
        KP_REFUSES(disassemble(withNvdisasm("echo Too old >&2; exit 3"), image), "exit status 3: Too old");
        KP_REFUSES(disassemble(withNvdisasm("exec yes"), image), "longer than the limit");
        const DelayedStop stop(std::chrono::milliseconds(50));
        KP_REFUSES(disassemble(withNvdisasm("exec sleep 1000"), image, stop.token()), "Stopped");
    }

    void cutsOneKernelOutOfPtx() {
        const std::string ptx = ".entry a();\n.func f() { }\n.visible .entry a()\n{\n{ }\n}\n.entry b() { }\n";
        QCOMPARE(std::string(ptxOfKernel(ptx, "a")), ".visible .entry a()\n{\n{ }\n}");
        QVERIFY(ptxOfKernel(ptx, "f").empty());
    }
};

KP_TEST(InspectionTest)

} // namespace kp::test

#include "inspection_test.moc"
