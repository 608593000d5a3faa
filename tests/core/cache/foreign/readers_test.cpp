#include "core/base/checksums.h"
#include "core/cache/binary_file.h"
#include "tests/core/cache/foreign/home_with_caches.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

#include <set>

namespace kp::test {
namespace {

using enum Tool;

std::string namesOf(const std::vector<NamedContents>& contents) {
    std::vector<std::string> names;
    names.reserve(contents.size());
    for (const NamedContents& each : contents)
        names.push_back(each.name);
    return join(names, " ");
}

std::string factOf(const ItemContents& contents, std::string_view name) {
    for (const NamedContents& fact : contents.facts) {
        if (fact.name == name)
            return fact.text;
    }
    return "(none)";
}

fs::path placeOf(Tool tool) {
    return HomeWithCaches::placeOf(tool);
}

} // namespace

class CacheReadersTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void namesTheKernelsOfEveryTool() {
        const HomeWithCaches home;
        const std::vector<CacheItem> items = listItems(home.allRoots());
        QCOMPARE(describe(items), "computecache ok compute_90\n"
                                  "computecache ok compute_90 fill<float>; fill<int>\n"
                                  "computecache ok compute_90 saxpy\n"
                                  "computecache ok sm_90 fill<int>; fill<float>\n"
                                  "computecache ok sm_90 saxpy\n"
                                  "computecache ok sm_90a jitted_from_ptx\n"
                                  "cuda-core ok sm_90 inc\n"
                                  "cupy ok\n"
                                  "cupy ok compute_90 inc\n"
                                  "cupy ok sm_90 fill<int>; fill<float>\n"
                                  "cupy ok sm_90 inc\n"
                                  "cupy ok sm_90 saxpy\n"
                                  "deepgemm ok sm_90 inc\n"
                                  "finitevolumegpu ok sm_90 inc\n"
                                  "inductor ok sm_90a double_all\n"
                                  "jiterator ok sm_90 inc\n"
                                  "kernelpad ok sm_90 ours\n"
                                  "numba ok compute_90a, compute_90 bump\n"
                                  "pycuda ok compute_90 inc\n"
                                  "pycuda ok sm_90 inc\n"
                                  "pycuda ok sm_90, compute_90 inc\n"
                                  "triton ok sm_90a double_all\n"
                                  "triton ok sm_90a double_all\n"
                                  "warp ok compute_90 inc\n"
                                  "warp ok sm_90 inc\n"
                                  "warp ok sm_90 inc\n"
                                  "warp ok sm_90, compute_90 inc");
        std::set<std::string> ids;
        for (const CacheItem& item : items) {
            QVERIFY2(item.isPurgeable, item.path().c_str());
            QVERIFY(ids.insert(item.id).second);
        }
    }

    void readsAndPurgesWhatDeepGemmAndFiniteVolumeGpuWrote() {
        const HomeWithCaches home;
        home.copy(repositoryFile("tests/samples/caches/deep_gemm"), "../deep_gemm");
        home.copy(repositoryFile("tests/samples/caches/cuda_cache"), "../cuda_cache");
        const auto items = listItems({{home.path("../deep_gemm")}, {home.path("../cuda_cache")}});
        QCOMPARE(describe(items), "deepgemm ok sm_90a scale_rows<4>\n"
                                  "deepgemm ok sm_90a scale_rows<4>\n"
                                  "finitevolumegpu damaged\n"
                                  "finitevolumegpu ok sm_90 twice");
        QCOMPARE(namesOf(readContents(itemAt(items, "6a74c2c8")).sources), "kernel.cu kernel.ptx");
        QCOMPARE(itemAt(items, ".cu.txt").problem, "The build left no binary.");
        QCOMPARE(purge(planAll(items)).removed, 4U);
        QVERIFY(fs::is_empty(home.path("../deep_gemm/cache")) && fs::is_empty(home.path("../cuda_cache/cuda")));
    }

    void findsEveryCutInTheKernelOfTritonsPtx() {
        const HomeWithCaches home;
        const fs::path file = placeOf(Triton) / tritonKey / "double_all.ptx";
        const std::string whole = home.read(file);
        const std::size_t kernelEnd = whole.find("\n}");
        QVERIFY(kernelEnd != std::string::npos);
        for (std::size_t length = 1; length <= kernelEnd + 1; length += 7) {
            home.write(file, whole.substr(0, length));
            KP_CONTAINS(itemAt(home.list(placeOf(Triton)), tritonKey).problem, "double_all.ptx: ");
        }
    }

    void findsCachesThroughTheirVariables() {
        HomeWithCaches home;
        const std::string usual = describe(listItems(home.allRoots()));
        const std::map<Tool, const char*> variables{{CuPy, "CUPY_CACHE_DIR"},
                                                    {PyCuda, "PYCUDA_CACHE_DIR"},
                                                    {Warp, "WARP_CACHE_PATH"},
                                                    {Triton, "TRITON_CACHE_DIR"},
                                                    {Inductor, "TORCHINDUCTOR_CACHE_DIR"},
                                                    {Jiterator, "PYTORCH_KERNEL_CACHE_PATH"},
                                                    {Numba, "NUMBA_CACHE_DIR"},
                                                    {DeepGemm, "DG_JIT_CACHE_DIR"},
                                                    {Driver, "CUDA_CACHE_PATH"}};
        for (const auto& [tool, variable] : variables) {
            fs::rename(home.path(placeOf(tool)), home.path(variable));
            home.setVariable(variable, home.path(variable));
        }
        QCOMPARE(describe(listItems(home.allRoots())), usual);
    }

    void tellsTwoToolsApartInOneFolder() {
        HomeWithCaches home;
        home.copy(placeOf(Triton), "both");
        home.copy(placeOf(PyCuda), "both");
        home.setVariable("TRITON_CACHE_DIR", home.path("both"));
        const auto items = listItems({{home.path("both"), Triton}, {home.path("both"), PyCuda}});
        QCOMPARE(items.size(), 5U);
        QCOMPARE(purge(planAll(items)).removed, 5U);
    }

    void givesEqualCodeOneHash() {
        const HomeWithCaches home;
        const auto items = listItems(home.allRoots());
        const CacheItem& framed = itemAt(items, "_2.cubin");
        QVERIFY(framed.codeHash != 0 && framed.registers > 0);
        QCOMPARE(framed.bytes, 32 + home.cubin.size() + home.read(framed.path().string() + ".cu").size());
        QCOMPARE(itemAt(items, "erfinv").codeHash, framed.codeHash);
        QCOMPARE(itemAt(items, "wp_old.sm70").codeHash, itemAt(items, "219.ptx").codeHash);
        QVERIFY(itemAt(items, cupyName).codeHash != framed.codeHash);
    }

    void readsWhatEntriesHold() {
        const HomeWithCaches home;
        const auto items = listItems(home.allRoots());
        const ItemContents triton = readContents(itemAt(items, "cache/" + tritonKey));
        QCOMPARE(namesOf(triton.sources),
                 "double_all.source double_all.ttir double_all.ttgir double_all.llir double_all.ptx");
        QCOMPARE(factOf(triton, "num_warps"), "4");
        QVERIFY(namesOf(triton.facts).starts_with("num_warps num_stages num_ctas shared triton_version allowed"));
        QCOMPARE(factOf(triton, "supported_fp8_dtypes"), "fp8e4b15, fp8e4nv, fp8e5");
        QCOMPARE(triton.files.front(), home.path(placeOf(Triton) / tritonKey / "__grp__double_all.json"));
        QCOMPARE(triton.files.size(), 8U);
        const ItemContents cupy = readContents(itemAt(items, "_2.cubin"));
        QCOMPARE(std::string(asText(cupy.binaries.at(0))), home.cubin);
        KP_CONTAINS(cupy.sources.at(0).text, "__global__");
        QCOMPARE(factOf(readContents(itemAt(items, "ea982a")), "name expression"), "fill<float>(float*, float)");
        QCOMPARE(namesOf(readContents(itemAt(items, "wp_old.sm70")).sources), "wp_old.cu");
        QCOMPARE(readContents(itemAt(items, "wp_new_a3fa6ba")).binaries.size(), 2U);
        KP_CONTAINS(readContents(itemAt(items, "1f5192f7abe734")).sources.at(0).text, ".version 8.0");
        KP_CONTAINS(readContents(itemAt(items, "SWE2D")).sources.at(0).text, "BLOCK_WIDTH");
        fs::remove(itemAt(items, cupyName).path());
        KP_REFUSES(readContents(itemAt(items, cupyName)), "no longer there");
    }

    void unframesASingleFile() {
        const HomeWithCaches home;
        const std::string framed = sha1Hex(asBytes(home.cubin)) + home.cubin;
        QCOMPARE(std::string(asText(unframeBinary(asBytes(framed)).value())), home.cubin);
        const std::string jitted = home.read(placeOf(Driver) / "3/a/1f5192f7abe734");
        QVERIFY(asText(unframeBinary(asBytes(jitted)).value()).starts_with("\177ELF"));
        QVERIFY(!unframeBinary(asBytes(home.cubin)) && !unframeBinary(asBytes(hex40 + "  file.txt")));
        KP_REFUSES(unframeBinary(asBytes(framed + "x")), "checksum");
        KP_REFUSES(unframeBinary(asBytes(jitted + "x")), "not as long as it says");
    }

    void goesByContentsAndNotByName() {
        const HomeWithCaches home;
        home.write("../misc/" + hex32 + ".cubin", home.cubin);
        home.write("../misc/" + hex40 + ".cubin", home.cubin);
        home.write("../misc/no ending", home.ptx);
        home.write("../misc/empty.cubin", "");
        home.write("../misc/notes.txt", "not a binary");
        home.write("../misc/" + hex32 + "/thumbnail.json", "{}");
        QCOMPARE(describe(home.list("../misc")),
                 "loose damaged\nloose ok compute_90 inc\nloose ok sm_90 inc\nloose ok sm_90 inc");
        QCOMPARE(itemAt(home.list("../misc", PyCuda), hex32 + ".cubin").tool, PyCuda);
        QCOMPARE(home.list(placeOf(PyCuda)).at(0).tool, PyCuda);

        const fs::path bare = home.write(placeOf(CuPy) / (hex40 + ".cubin"), home.cubin);
        QCOMPARE(itemAt(home.list(placeOf(CuPy)), bare.native()).tool, Loose);
    }

    void leavesNumbaForTheCpuAlone() {
        const HomeWithCaches home;
        const fs::path folder = placeOf(Numba) / ("project_" + hex40);
        home.write(folder / "mine.on_cpu-12.py311.nbi", "\x80\x05 an index.");
        home.write(folder / "mine.on_cpu-12.py311.1.nbc", "\x80\x05 x86_64.");
        QCOMPARE(describe(home.list(placeOf(Numba))), "numba ok compute_90a, compute_90 bump");
    }

    void listsDamageAndPurgesIt_data() {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("harm");
        QTest::addColumn<QString>("problem");
        const auto add = [](Tool tool, const std::string& file, const char* harm, const char* problem) {
            QTest::addRow("%s %s", file.c_str(), harm) << (placeOf(tool) / file).c_str() << harm << problem;
        };
        add(CuPy, cupyName, "empty", "empty");
        add(CuPy, cupyName, "halve", "checksum");
        add(CuPy, hex32 + "_2.cubin", "flip", "checksum");
        add(PyCuda, "6965d778403b1e6791ba5127c73bc219.cubin", "halve", "");
        add(PyCuda, "6965d778403b1e6791ba5127c73bc219.fatbin", "empty", "empty");
        add(Warp, "1.20.1/wp_new_a3fa6ba/wp_new_a3fa6ba.meta", "halve", "JSON");
        add(Warp, "1.4.2/wp_middle_4ad5711/module_codegen.sm90.cubin", "remove", "no binary");
        add(Warp, "1.0.2/bin/wp_old.sm90.cubin", "empty", "empty");
        add(Triton, tritonKey + "/double_all.cubin", "remove", "double_all.cubin is missing");
        add(Triton, tritonKey + "/double_all.json", "halve", "JSON");
        add(Triton, tritonKey + "/__grp__double_all.json", "remove", "__grp__double_all.json is missing");
        add(Triton, tritonKey + "/__grp__double_all.json", "halve", "does not list");
        add(Triton, tritonKey + "/double_all.ptx", "halve", "double_all.ptx: The PTX is cut short");
        add(Triton, tritonKey + "/double_all.ptx", "empty", "double_all.ptx is empty");
        add(Inductor, "triton/0/" + tritonKey + "/double_all.cubin", "halve", "");
        add(Jiterator, "erfinv_arch9.0_nvrtc12.8_sass_5120_" + hex40, "halve", "");
        add(FiniteVolumeGpu, "cuda/SWE2D_HLL_" + hex32 + '_' + hex32 + ".cu", "halve", "");
        add(DeepGemm, "cache/" + deepGemmName + "/kernel.cu", "remove", "kernel.cu is missing");
        add(CudaCore, "entries/c5/" + std::string(62, 'c'), "empty", "empty");
        add(Numba, "project_" + hex40 + "/mine.bump-9.py311.1.nbc", "halve", "pickle");
        add(Numba, "project_" + hex40 + "/mine.bump-9.py311.nbi", "remove", "index is missing");
        add(Driver, "3/a/1f5192f7abe734", "halve", "not as long");
        add(Driver, "index", "halve", "not as long");
        add(Driver, "index", "flip", "do not add up");
    }

    void listsDamageAndPurgesIt() {
        QFETCH(QString, file);
        QFETCH(QString, harm);
        QFETCH(QString, problem);
        const HomeWithCaches home;
        const fs::path path = home.path(file.toStdString());
        std::string bytes = home.read(path);
        bytes[bytes.size() - 3] ^= harm == "flip" ? 1 : 0;
        home.write(path, bytes.substr(0, harm == "flip" ? bytes.size() : (harm == "halve" ? bytes.size() / 2 : 0)));
        if (harm == "remove")
            fs::remove(path);

        const auto items = listItems(home.allRoots());
        const auto isDamaged = [](const CacheItem& item) { return item.state == EntryState::Damaged; };
        QCOMPARE(std::count_if(items.begin(), items.end(), isDamaged), 1);
        const CacheItem& damaged = *std::find_if(items.begin(), items.end(), isDamaged);
        KP_CONTAINS(damaged.problem, problem.toStdString());
        QCOMPARE(damaged.codeHash, 0U);
        QVERIFY(!readContents(damaged).files.empty());
        QCOMPARE(join(purge(planAll(items)).failures, "\n"), "");
        QCOMPARE(describe(listItems(home.allRoots())), "");
    }
};

KP_TEST(CacheReadersTest)

} // namespace kp::test

#include "readers_test.moc"
