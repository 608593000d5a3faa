#include "core/data/buffer_file.h"
#include "core/data/generator.h"
#include "tests/support/checks.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_registry.h"

#include "core/data/buffer_text.h"
#include <cmath>
#include <numeric>
#include <random>
#include <set>

using namespace kp;
using namespace kp::test;

namespace {

Type scalar(Scalar which) {
    return Type::ofScalar(which, std::string(nameOf(which)));
}

Type pairOf(Scalar first, Scalar second, std::uint64_t secondOffset, std::uint64_t size) {
    return {.kind = TypeKind::Struct,
            .name = "Pair",
            .size = size,
            .members = {{"x", scalar(first), 0}, {"y", scalar(second), secondOffset}}};
}

BufferSpec specOf(const Type& type, std::string_view text, std::string name = "x", std::uint64_t seed = 0) {
    const NameLookup onlyN = [](const std::string& each) {
        return each == "n" ? std::optional(Number::integer(3)) : std::nullopt;
    };
    return parseBufferSpec(std::move(name), ElementType::of(type), text, {seed, onlyN});
}

Bytes contentsOf(const BufferSpec& spec, std::uint64_t first, std::uint64_t count) {
    Bytes bytes(count * spec.element.size, 0xEE);
    generate(spec, first, bytes);
    return bytes;
}

std::vector<double> valuesOf(const BufferSpec& spec) {
    const Bytes bytes = contentsOf(spec, 0, spec.elementCount());
    std::vector<double> values;
    for (std::size_t start = 0; start < bytes.size(); start += spec.element.size) {
        for (const Lane& lane : spec.element.lanes)
            values.push_back(loadScalar(lane.scalar, bytes.data() + start + lane.offset).toDouble());
    }
    return values;
}

std::string listed(const Type& type, std::string_view text) {
    const BufferSpec spec = specOf(type, text);
    return fmt::format("{} {}", spec.description(), fmt::join(valuesOf(spec), " "));
}

} // namespace

class BufferTest : public QObject {
    Q_OBJECT

    Sandbox m_sandbox;

    void save(const BufferSpec& spec, const char* name) {
        saveBuffer(
            spec, [&](std::uint64_t first, std::uint64_t count) { return contentsOf(spec, first, count); },
            m_sandbox.folder() / name);
    }

private Q_SLOTS:
    void generatorsMeanWhatTheyDoInNumPy() {
        const Type real = scalar(Scalar::F32);
        QCOMPARE(listed(real, "zeros(n)"), "float32[3] 0 0 0");
        QCOMPARE(listed(real, " np.ones((2, n - 1)) "), "float32[2, 2] 1 1 1 1");
        QCOMPARE(listed(real, "full(1, 2, 2.5)"), "float32[1, 2] 2.5 2.5");
        QCOMPARE(listed(real, "full((n,), -inf)"), "float32[3] -inf -inf -inf");
        QCOMPARE(listed(real, "zeros(max(1, 2))"), "float32[2] 0 0");
        QCOMPARE(listed(real, "arange(1, 0, -0.25)"), "float32[4] 1 0.75 0.5 0.25");
        QCOMPARE(listed(real, "arange(0)"), "float32[0] ");
        QCOMPARE(listed(scalar(Scalar::F16), "arange(n)"), "float16[3] 0 1 2");
        QCOMPARE(listed(scalar(Scalar::I64), "arange(-4, 3, n)"), "int64[3] -4 -1 2");
        QCOMPARE(listed(scalar(Scalar::U8), "arange(254, 258)"), "uint8[4] 254 255 0 1");
        QCOMPARE(listed(pairOf(Scalar::I8, Scalar::F64, 8, 16), "arange(2)"), "Pair[2] 0 1 2 3");
        QCOMPARE(listed({.name = "void"}, "ones(2)"), "byte[2] 1 1");
    }

    void badSpecsNameTheCause() {
        const Type whole = scalar(Scalar::I8);
        KP_REFUSES(specOf(whole, "7"), "is not a buffer");
        KP_REFUSES(specOf(whole, "zeros(1) + ones(1)"), "is not a buffer");
        KP_REFUSES(specOf(whole, "empty(n)"), "no generator 'empty'");
        KP_REFUSES(specOf(whole, "zeros()"), "A size is needed");
        KP_REFUSES(specOf(whole, "zeros(m)"), "'m' is not a variable");
        KP_REFUSES(specOf(whole, "zeros(-1)"), "but is -1");
        KP_REFUSES(specOf(whole, "zeros(2.5)"), "but is 2.5");
        KP_REFUSES(specOf(whole, "zeros(2**32, 2**32)"), "limit of 64 GiB");
        KP_REFUSES(specOf(whole, "zeros(0, 2**100)"), "limit of 64 GiB");
        KP_REFUSES(specOf(whole, "zeros(1,1,1,1,1,1,1,1,1)"), "limit of 8 dimensions");
        KP_REFUSES(specOf(whole, "full(n, 300)"), "does not fit int8");
        KP_REFUSES(specOf(whole, "full(n, 0.5)"), "not a whole number");
        KP_REFUSES(specOf(whole, "rand(n)"), "Use randint");
        KP_REFUSES(specOf(whole, "randint(5, 5, n)"), "first below the second");
        KP_REFUSES(specOf(whole, "randint(0, 129, n)"), "128 does not fit");
        KP_REFUSES(specOf(whole, "arange(0, 5, 0)"), "cannot be 0");
        KP_REFUSES(specOf(whole, "arange(inf)"), "but is inf");
    }

    void randomDataHasItsDistribution() {
        for (const Scalar type : {Scalar::F16, Scalar::BF16, Scalar::F32, Scalar::F64}) {
            const std::vector<double> values = valuesOf(specOf(scalar(type), "rand(50000)"));
            QVERIFY(std::all_of(values.begin(), values.end(), [](double value) { return value >= 0 && value < 1; }));
            QVERIFY(std::abs(std::accumulate(values.begin(), values.end(), 0.0) / 50000 - 0.5) < 0.01);
        }
        const std::vector<double> normal = valuesOf(specOf(scalar(Scalar::F32), "randn(50000)"));
        QVERIFY(std::abs(std::accumulate(normal.begin(), normal.end(), 0.0) / 50000) < 0.02);
        QVERIFY(std::abs(std::inner_product(normal.begin(), normal.end(), normal.begin(), 0.0) / 50000 - 1) < 0.03);
        const std::vector<double> whole = valuesOf(specOf(scalar(Scalar::I32), "randint(-2, 2, 1000)"));
        QVERIFY(std::set(whole.begin(), whole.end()) == std::set<double>({-2, -1, 0, 1}));
    }

    void randomDataDependsOnSeedAndNameAlone() {
        const Type real = scalar(Scalar::F32);
        const auto values = valuesOf(specOf(real, "rand(8)"));
        QVERIFY(values == valuesOf(specOf(real, "rand(2, 4)")));
        QVERIFY(values != valuesOf(specOf(real, "rand(8)", "y")));
        QVERIFY(values != valuesOf(specOf(real, "rand(8)", "x", 1)));

        // Stored projects rely on the generator. These are the published first outputs of SplitMix64 from seed 0.
        BufferSpec raw = specOf(scalar(Scalar::U64), "randint(0, 2**64, 2)");
        QCOMPARE(raw.seed, std::uint64_t{0x7ee00288147ddf25ULL});
        raw.seed = 0;
        QVERIFY((loadRaw<std::array<std::uint64_t, 2>>(contentsOf(raw, 0, 2).data()) ==
                 std::array<std::uint64_t, 2>{0xE220A8397B1DCDAFULL, 0x6E789E6AA1B965F4ULL}));
    }

    void anyPartEqualsThatPartOfTheWhole() {
        std::mt19937 random(7);
        for (const char* text :
             {"rand(300000)", "randn(300000)", "arange(300000)", "randint(0, 9, 300000)", "full(300000, 3)"}) {
            const BufferSpec spec = specOf(pairOf(Scalar::I16, Scalar::F32, 4, 8), text);
            const Bytes whole = contentsOf(spec, 0, spec.elementCount());
            for (int round = 0; round < 10; ++round) {
                const std::uint64_t first = random() % 299000;
                const Bytes part = contentsOf(spec, first, random() % 1000);
                QVERIFY(std::equal(part.begin(), part.end(), whole.data() + first * 8));
            }
        }
    }

    void numPyReadsWhatIsSaved() {
        if (m_sandbox.run({"/usr/bin/python3", "-c", "import numpy"}).status != 0)
            QSKIP("This test needs python3-numpy.");
        save(specOf(scalar(Scalar::F16), "full(2, 1, 1.5)"), "0.npy");
        save(specOf(scalar(Scalar::BF16), "arange(-1, 1, 0.75)"), "1.npy");
        save(specOf(scalar(Scalar::Bool), "ones(2)"), "2.npy");
        save(specOf(scalar(Scalar::U64), "full(1, 2**64 - 1)"), "3.npy");
        save(specOf(pairOf(Scalar::I16, Scalar::I16, 2, 4), "arange(2)"), "4.npy");
        save(specOf(pairOf(Scalar::I8, Scalar::F64, 8, 16), "arange(2)"), "5.npy");
        save(specOf(scalar(Scalar::I32), "zeros(0)"), "6.npy");
        save(specOf(scalar(Scalar::I32), "arange(3000000)"), "large.npy");
        const ProcessOutcome outcome =
            m_sandbox.run({"/usr/bin/python3", "-c",
                           "import numpy as np\n"
                           "for i in range(7): a = np.load(f'{i}.npy'); print(a.dtype, a.tolist())\n"
                           "print((np.load('large.npy') == np.arange(3000000)).all())"});
        QCOMPARE((outcome.errors + outcome.output).c_str(), "float16 [[1.5], [1.5]]\n"
                                                            "float32 [-1.0, -0.25, 0.5]\n"
                                                            "bool [True, True]\n"
                                                            "uint64 [18446744073709551615]\n"
                                                            "int16 [[0, 1], [2, 3]]\n"
                                                            "[('x', 'i1'), ('y', '<f8')] [(0, 1.0), (2, 3.0)]\n"
                                                            "int32 []\n"
                                                            "True\n");
    }

    void failedSaveKeepsTheOldFile() {
        const BufferSpec spec = specOf(scalar(Scalar::U8), "arange(65, 68)");
        save(spec, "x.bin");
        const ElementReader failing = [](std::uint64_t, std::uint64_t) -> Bytes { throw badInput("gone"); };
        KP_REFUSES(saveBuffer(spec, failing, m_sandbox.folder() / "x.bin"), "gone");
        QCOMPARE(m_sandbox.read("x.bin"), "ABC");
        KP_REFUSES(save(spec, "x.txt"), "must end in .npy, .csv, .png or .bin");
        KP_REFUSES(save(spec, "absent/x.bin"), "there is no folder");
        KP_REFUSES(save(specOf(scalar(Scalar::I128), "zeros(1)"), "x.npy"), "no 128-bit");
    }
};

KP_TEST(BufferTest)
#include "buffer_test.moc"
