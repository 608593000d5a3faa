#include "core/binary/binary.h"
#include "core/binary/demangle.h"
#include "core/compile/kernel_list.h"
#include "tests/core/compile/workbench.h"
#include "tests/support/checks.h"
#include "tests/support/mutation.h"
#include "tests/support/sample_binaries.h"
#include "tests/support/test_registry.h"

namespace kp::test {
namespace {

const std::string ptxHeader = ".version 8.0\n.target sm_80\n.address_size 64\n";

/// "1@0 32@8": each parameter's size and offset.
std::string layoutOf(const BinaryImage& image, std::string_view name) {
    const Kernel& kernel = findKernel(image.kernels, name);
    std::vector<std::string> places;
    for (const std::uint32_t offset : image.parameterOffsets.at(kernel.symbol))
        places.push_back(fmt::format("{}@{}", kernel.parameters.at(places.size()).type.size, offset));
    return join(places, " ");
}

std::string resourcesOf(const Kernel& kernel) {
    const KernelResources resources = kernel.resources.value();
    return fmt::format("{} registers, {} shared, {} local", resources.registers, resources.sharedBytes,
                       resources.localBytes);
}

std::string symbolsIn(const std::string& file) {
    std::vector<std::string> symbols = summarizeBinary(asBytes(file)).symbols;
    std::sort(symbols.begin(), symbols.end());
    return join(symbols, " ");
}

bool isRefused(const std::string& file) {
    return !errorOf([&] { summarizeBinary(asBytes(file)); }).starts_with('(');
}

std::string mutatedBytes(std::string file, std::mt19937& random) {
    constexpr std::array<std::uint32_t, 6> awkward{0, 1, 0xffff, 0x7fffffff, 0xffffffff, 0x10000000};
    for (std::size_t edits = 1 + random() % 6; edits > 0; --edits) {
        const std::size_t at = random() % (random() % 4 == 0 ? 128 : file.size() - 4);
        if (random() % 2 == 0)
            file[at] = static_cast<char>(random());
        else
            storeRaw(&file[at / 4 * 4], awkward.at(random() % awkward.size()));
    }
    return file;
}

} // namespace

class BinaryTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    /// The figures are those of ptxas -v and cuobjdump -elf.
    void readsOlderToolkits() {
        const auto describe = [](const char* name) {
            const BinaryImage image = readBinary(asBytes(sampleContents(name))).at(0);
            return fmt::format("{}; {}; {}; {}", image.target, image.producer, layoutOf(image, "tiled"),
                               resourcesOf(findKernel(image.kernels, "tiled")));
        };
        QCOMPARE(describe("11.8-sm_52.cubin"),
                 "sm_52; CUDA 11.8, CUBIN ABI 7; 1@0 32@8 2@40 8@48; 20 registers, 256 shared, 64 local");
        QCOMPARE(describe("12.8-sm_90a.cubin"),
                 "sm_90a; CUDA 12.8, CUBIN ABI 7; 1@0 32@8 2@40 8@48; 22 registers, 256 shared, 64 local");
        KP_CONTAINS(describe("12.8-sm_100a.cubin"), "sm_100a; CUDA 12.8, CUBIN ABI 8; 1@0 32@8 2@40 8@48; 2");
    }

    void listsEntriesAloneWithTheirBounds() {
        for (const char* name : sampleBinaries) {
            const std::string file = sampleContents(name);
            const bool hasClusters = !contains(name, "sm_52");
            QCOMPARE(symbolsIn(file),
                     fmt::format("_ZN4demo5tiledILi64EEEvc4WidesPf {}saxpy", hasClusters ? "paired " : ""));
            const BinaryImage image = readBinary(asBytes(file)).at(0);
            QCOMPARE(layoutOf(image, "demo::tiled<64>"), "1@0 32@8 2@40 8@48");
            QVERIFY(findKernel(image.kernels, "tiled").traits.maxBlock == Dim3{64});
            QVERIFY(!findKernel(image.kernels, "saxpy").traits.maxBlock);
            QVERIFY(!hasClusters || findKernel(image.kernels, "paired").traits.requiredCluster == Dim3{2});
        }
    }

    void agreesWithTheCompilerOnEveryTarget() {
        Workbench bench(sampleContents("kernels.cu") + R"(
            struct Big { int values[5000]; };
            __global__ void big(char first, Big big, int* out) { *out = big.values[first]; }
            __global__ void dynamic(int* out) { extern __shared__ int some[]; *out = some[threadIdx.x]; })");
        std::vector<Target> targets{Target::parse("sm_90a"), Target::parse("sm_100a")};
        if (bench.toolkit.version >= CudaVersion{12, 9})
            targets.push_back(Target::parse("sm_100f"));
        for (const int capability : bench.compiler.supportedCapabilities()) {
            if (capability >= 70) // Earlier GPUs take at most 4 KiB of parameters.
                targets.push_back({capability});
        }
        for (const Target& target : targets) {
            bench.request.target = target;
            const CompileOutput output = bench.compiler.compile(bench.request, {});
            QVERIFY2(output.succeeded, output.log.c_str());
            const BinaryImage image = readBinary(output.cubin).at(0);
            QCOMPARE(image.target, target.name());
            QCOMPARE(image.kernels.size(), output.kernels.size());
            std::uint32_t mostRegisters = 0;
            const BinaryImage ptx = readBinary(asBytes(output.ptx)).at(0);
            for (const Kernel& reported : output.kernels) {
                QCOMPARE(resourcesOf(findKernel(image.kernels, reported.name)), resourcesOf(reported));
                QCOMPARE(layoutOf(image, reported.name), layoutOf(ptx, reported.name));
                mostRegisters = std::max(mostRegisters, reported.resources->registers);
            }
            QCOMPARE(layoutOf(image, "big"), "1@0 20000@4 8@20008");
            QCOMPARE(summarizeBinary(output.cubin).registers, mostRegisters);
            QCOMPARE(symbolsIn(image.ptx), symbolsIn(output.ptx));
            QVERIFY(findKernel(image.kernels, "dynamic").traits.usesDynamicShared);
        }
    }

    void unpacksFatbins() {
        const std::string zstd = sampleContents("13.0-zstd.fatbin");
        const std::string lz4 = sampleContents("13.0-lz4.fatbin");
        QCOMPARE(summarizeBinary(asBytes(zstd)).target, "sm_90a, sm_100f, compute_75");
        const std::vector<BinaryImage> images = readBinary(asBytes(zstd + std::string(8, '\0') + lz4));
        QCOMPARE(images.size(), 6U);
        QVERIFY(!images[1].cubin.empty() && images[1].cubin == images[4].cubin);
        QVERIFY(images[2].format == BinaryFormat::Ptx && images[2].ptx == images[5].ptx);

        constexpr std::size_t unpackedSizeAt = 16 + 56;
        for (std::string file : {zstd, lz4}) {
            storeRaw(&file[unpackedSizeAt], std::uint64_t{1} << 40U);
            KP_REFUSES(readBinary(asBytes(file)), "more than the limit");
            storeRaw(&file[unpackedSizeAt], std::uint64_t{100} << 20U);
            KP_REFUSES(readBinary(asBytes(file)), "is damaged");
        }
    }

    void knowsAFormatByItsStart() {
        for (const char* name : sampleBinaries) {
            const auto format = binaryFormatOf(asBytes(sampleContents(name).substr(0, 100)));
            QVERIFY2(format && std::string_view(name).ends_with(nameOf(*format)), name);
        }
        for (const std::string& other : {sampleContents("kernels.cu"), std::string(), std::string(".version \"1\"")})
            QVERIFY(!binaryFormatOf(asBytes(other)));
        std::string forProcessor = sampleContents("11.8-sm_52.cubin");
        forProcessor[18] = 62;
        QVERIFY(!binaryFormatOf(asBytes(forProcessor)));
    }

    void takesEveryCutForDamage() {
        for (const char* name : std::span(sampleBinaries).subspan(1)) {
            const std::string file = sampleContents(name);
            for (std::size_t size = 0; size < file.size(); size += size + 100 < file.size() ? 7 : 1)
                QVERIFY2(isRefused(file.substr(0, size)), fmt::format("{} at {}", name, size).c_str());
        }
        const std::string ptx = ptxHeader + ".visible .entry k(.param .u64 p)\n{\n{ ret; }\n}\n.file 1 \"a}.cu\"";
        for (std::size_t size = 0; size < ptx.size(); ++size) {
            const std::string_view kept = trim(std::string_view(ptx).substr(0, size));
            const bool couldBeWhole = kept.ends_with("sm_80") || kept.ends_with("size 64") || kept.ends_with("}\n}");
            QVERIFY2(couldBeWhole || isRefused(ptx.substr(0, size)), ptx.substr(0, size).c_str());
        }
        QCOMPARE(symbolsIn(ptx + '\0'), "k");
        QVERIFY(isRefused(ptxHeader + '\0' + ".entry k() {}"));
    }

    void findsPtxEntriesAmongCommentsAndDeclarations() {
        QCOMPARE(symbolsIn(ptxHeader), "");
        QCOMPARE(symbolsIn(ptxHeader + "// .entry a() {\n/* .entry b() { */ .extern .entry c();\n"
                                       ".global .u8 table[2] = {1, 2};\n.func d() { ret; }\n"
                                       ".entry\ne() { // }\n ret; }\n.weak .entry f { ret; } // end"),
                 "e f");
    }

    void leavesANameMangledThatDoublesWithEachParameter() {
        std::string symbol = "_Z1k1PIiiE";
        for (const char earlier : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")) {
            symbol += fmt::format("S_IS{0}_S{0}_E", earlier);
            if (earlier == '0')
                QCOMPARE(demangle(symbol), "k(P<int, int>, P<P<int, int>, P<int, int> >)");
        }
        QCOMPARE(demangle(symbol), symbol);
    }

    void survivesMutations() {
        std::mt19937 random(4); // NOLINT(cert-msc51-cpp): the same inputs in every run.
        for (const char* name : sampleBinaries) {
            const std::string whole = sampleContents(name);
            int refused = 0;
            constexpr int rounds = 1500;
            for (int round = 0; round < rounds; ++round) {
                const std::string file =
                    contains(name, "ptx") ? mutatedPtx(whole, random) : mutatedBytes(whole, random);
                const bool isUnreadable = !errorOf([&] { readBinary(asBytes(file)); }).starts_with('(');
                refused += isUnreadable ? 1 : 0;
                QVERIFY(isUnreadable || !isRefused(file));
            }
            QVERIFY2(refused > 0 && refused < rounds, name);
        }
    }
};

KP_TEST(BinaryTest)

} // namespace kp::test

#include "binary_test.moc"
