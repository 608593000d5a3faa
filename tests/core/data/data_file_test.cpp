#include "core/data/files/data_file.h"
#include "tests/core/data/data_folder.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

#include <random>

using namespace kp;
using namespace kp::test;

/// NumPy and Pillow wrote the samples; tests/samples/data/README.md says what each holds.
class DataFileTest : public QObject {
    Q_OBJECT

    DataFolder m_folder;
    const fs::path m_samples = repositoryFile("tests/samples/data");
    const ElementType m_float = ElementType::packed(Scalar::F32);
    const ElementType m_byte = ElementType::packed(Scalar::U8);

    std::string read(const ElementType& element, std::string_view text) const {
        return spelledOut(specOf(element, text, m_samples));
    }
    std::string sample(std::string_view name) const { return readFile(m_samples / name, 1U << 20U); }
    std::string saved(Scalar scalar, std::string_view text) {
        return m_folder.save(specOf(ElementType::packed(scalar), text), ".npy");
    }

private Q_SLOTS:
    void readsEveryNumericTypeInEitherByteOrder() {
        for (const char* type : {"i1", "u1", "little-i2", "big-u2", "big-i4", "little-u4", "big-i8", "little-u8",
                                 "little-f2", "big-f2", "big-f4", "little-f8", "big-f8", "longdouble"}) {
            for (const Scalar wanted : {Scalar::F32, Scalar::F64, Scalar::BF16, Scalar::I8, Scalar::U64})
                QCOMPARE(read(ElementType::packed(wanted), fmt::format("@{}.npy", type)), "2x3: 0 1 2 3 4 5");
        }
        QCOMPARE(read(m_byte, "@bool.npy"), "2x3: 0 1 0 1 0 1");
        QCOMPARE(read(ElementType::packed(Scalar::F32, {"x", "y"}), "@complex.npy"),
                 "2x3: 0 10 1 11 2 12 3 13 4 14 5 15");
    }

    void turnsFortranOrderIntoRows() {
        const BufferSpec spec = specOf(m_float, "@fortran.npy", m_samples);
        QCOMPARE(spec.shape, (std::vector<std::uint64_t>{2, 3, 4}));
        QCOMPARE(contentsOf(spec), contentsOf(specOf(m_float, "arange(24)")));
    }

    void fillsStructsByNameOrByPlace() {
        const ElementType padded{"Point", 16, {{"x", 0, Scalar::I16}, {"y", 8, Scalar::F64}}};
        QCOMPARE(read(padded, "@record.npy"), "2: 7 0.5 8 1.5");
        QCOMPARE(read(ElementType::packed(Scalar::F32, {"a", "b", "c"}), "@i1.npy"), "2: 0 1 2 3 4 5");
        QCOMPARE(read(ElementType::packed(Scalar::F32, {"X", "Y"}), "@record.npy"), "2: 7 0.5 8 1.5");
        QCOMPARE(read(m_float, "load(record.npy, columns=x)"), "2: 7 8");
        KP_REFUSES(read(padded, "@i1.npy"), "It has 3 numbers in a row, but each Point takes 2.");
    }

    void refusesToLoseAValue() {
        const std::string wide = saved(Scalar::I32, "array([1, 300, -2])");
        KP_REFUSES(read(m_byte, '@' + wide), "x[1] would lose its value");
        QCOMPARE(read(m_byte, "load(" + wide + ", lossy=true)"), "3: 1 255 0");
        KP_REFUSES(read(m_byte, '@' + saved(Scalar::F32, "array([1, 2.5])")), "x[1] would lose its value");
        KP_REFUSES(read(m_float, '@' + saved(Scalar::I32, "array([16777217])")),
                   "cannot hold the integer 16777217 exactly");
        KP_REFUSES(read(m_float, '@' + saved(Scalar::F64, "array([1e300])")), "x[0] would lose its value");
        const BufferSpec rounded = specOf(m_float, '@' + saved(Scalar::F64, "array([0.1])"));
        QCOMPARE(spelledOut(rounded), "1: 0.1");
        KP_CONTAINS(rounded.data.notes.at(0), "float64 values are rounded to float32");
    }

    void minifloatsAreNumbers() {
        using enum Scalar;
        for (const Scalar scalar : {E4M3, E5M2, E8M0, E2M3, E3M2, E2M1}) {
            const ElementType element = ElementType::packed(scalar);
            QCOMPARE(read(element, "array([0.5, 1, 4])"), "3: 0.5 1 4");
            KP_REFUSES(read(element, "full(1, 1e39)"), "too large");
            const BufferSpec spec = specOf(element, "randn(5, 3)");
            for (const char* ending : {".npy", ".csv", ".bin"})
                QCOMPARE(contentsOf(specOf(element, '@' + m_folder.save(spec, ending))), contentsOf(spec));
        }
        KP_REFUSES(read(ElementType::packed(E2M1), "full(1, nan)"), "cannot hold");
        KP_REFUSES(read(ElementType::packed(E8M0), "full(1, -1)"), "cannot hold");
        const std::string bits = saved(U8, "array([56, 64])");
        QCOMPARE(read(ElementType::packed(E4M3), '@' + bits), "2: 1 2");
        QCOMPARE(read(ElementType::packed(E4M3), "load(" + bits + ", scale=1)"), "2: 56 64");
    }

    void readsPictures() {
        QCOMPARE(read(m_byte, "@rgb.png"), "2x3x3: 0 10 20 30 40 50 60 70 80 90 100 110 120 130 140 150 160 170");
        KP_CONTAINS(read(ElementType::packed(Scalar::U8, {"x", "y", "z", "w"}), "@rgb.png"),
                    "2x3: 0 10 20 255 30 40 50 255");
        QCOMPARE(read(ElementType::packed(Scalar::U16), "@grey16.png"), "2x3: 0 10000 20000 30000 40000 50000");
        KP_REFUSES(read(m_byte, "@grey16.png"), "would lose its value");
        QCOMPARE(read(m_float, "load(grey16.png, scale=1/40000.0)"), "2x3: 0 0.25 0.5 0.75 1 1.25");
        QCOMPARE(specOf(m_byte, "@palette.png", m_samples).shape, (std::vector<std::uint64_t>{2, 3, 3}));
    }

    void turnsAPhotographUpright() {
        const BufferSpec wide = specOf(m_byte, "@halves.jpg", m_samples);
        const BufferSpec tall = specOf(m_byte, "@turned.jpg", m_samples);
        QCOMPARE(wide.shape, (std::vector<std::uint64_t>{16, 32, 3}));
        QCOMPARE(tall.shape, (std::vector<std::uint64_t>{32, 16, 3}));
        const auto isRed = [](const BufferSpec& picture, std::size_t row, std::size_t column) {
            return contentsOf(picture).at((row * picture.shape[1] + column) * 3) > 150;
        };
        QVERIFY(isRed(wide, 15, 0) && !isRed(wide, 0, 31));
        QVERIFY(isRed(tall, 0, 15) && !isRed(tall, 31, 0));
    }

    void readsRawBytes() {
        const std::string file = m_folder.write(".bin", std::string("\1\0\2\0\3\0", 6));
        QCOMPARE(read(ElementType::packed(Scalar::U16), '@' + file), "3: 1 2 3");
        QCOMPARE(read(m_float, "load(" + file + ", dtype=uint8, shape=(3, 2))"), "3x2: 1 0 2 0 3 0");
        KP_REFUSES(read(m_float, '@' + file), "6 bytes are no whole number of");
        KP_REFUSES(read(m_byte, "load(" + file + ", shape=(4, 2))"), "do not fill the shape (4, 2)");
    }

    void choosesAnArrayOfAnArchive() {
        for (const char* file : {"several.npz", "compressed.npz", "several.safetensors"}) {
            QCOMPARE(read(m_float, fmt::format("@{}", file)), "2x3: 0 1 2 3 4 5"); // It has the buffer's name.
            QCOMPARE(read(m_float, fmt::format("load({}, key=\"layer.0\")", file)), "2: -1 7");
            KP_REFUSES(read(m_float, fmt::format("load({}, key=y)", file)), "layer.0");
        }
    }

    void aDamagedArchiveIsRefusedOrRead() {
        std::mt19937 random(1);
        for (const std::string ending : {".npz", ".safetensors"}) {
            const std::string whole = sample("several" + ending);
            KP_REFUSES(read(m_float, '@' + m_folder.write(ending, whole.substr(0, whole.size() / 2))), "damaged");
            int refused = 0;
            for (int round = 0; round < 300; ++round) {
                std::string damaged = whole;
                damaged[random() % damaged.size()] = static_cast<char>(random());
                try {
                    read(m_float, '@' + m_folder.write(ending, damaged));
                } catch (const Error&) {
                    ++refused;
                }
            }
            QVERIFY(refused > 30);
        }
    }

    void namesWhatIsWrongWithAFile() {
        const std::string npy = sample("big-f8.npy");
        KP_REFUSES(read(m_float, "@absent.npy"), "absent.npy");
        KP_REFUSES(read(m_float, '@' + m_folder.write(".npy", "")), "It is empty.");
        KP_REFUSES(read(m_float, '@' + m_folder.write(".npy", npy.substr(0, npy.size() - 1))), "It is cut short");
        KP_REFUSES(read(m_float, '@' + m_folder.write(".npy", replaceAll(npy, ">f8", "|O8"))), "Python objects");
        KP_REFUSES(read(m_float, '@' + m_folder.write(".csv", "PK\x03\x04....")), "archive or a workbook");
        KP_REFUSES(read(m_float, '@' + m_folder.write(".png", sample("rgb.png").substr(0, 50))), ".png");
        KP_REFUSES(read(m_float, "load(i1.npy, colour=red)"), "colour");
        QCOMPARE(read(m_float, '@' + m_folder.write(".csv", npy)), "2x3: 0 1 2 3 4 5");
    }

    void noticesAFileThatChanged() {
        const std::string file = m_folder.write(".csv", "1\n2\n");
        const BufferSpec before = specOf(m_float, '@' + file);
        writeFileAtomically(file, asBytes("3\n4\n"));
        QVERIFY(before != specOf(m_float, '@' + file));
        QCOMPARE(read(m_float, '@' + file), "2: 3 4");
    }

    void whatIsSavedReadsBack() {
        std::mt19937 random(6);
        constexpr std::array scalars{Scalar::I8,  Scalar::U16,  Scalar::I32, Scalar::U64,
                                     Scalar::F16, Scalar::BF16, Scalar::F32, Scalar::F64};
        for (int round = 0; round < 60; ++round) {
            ElementType element =
                ElementType::packed(scalars.at(random() % scalars.size()), {round % 2 == 0 ? "" : "a"});
            for (unsigned lane = 0; round % 2 == 1 && lane <= random() % 3; ++lane)
                element.append(fmt::format("f{}", lane), scalars.at(random() % scalars.size()));
            const bool areFloats = element.lanes.size() == 1 && element.hasFloats();
            const BufferSpec spec = specOf(element, fmt::format("{}{}, {})", areFloats ? "randn(" : "randint(0, 100, ",
                                                                1 + random() % 4, 1 + random() % 4));
            for (const char* ending : {".npy", ".csv", ".bin"})
                QVERIFY2(contentsOf(specOf(element, '@' + m_folder.save(spec, ending))) == contentsOf(spec),
                         (spelledOut(spec) + ending).c_str());
        }
        const BufferSpec picture = specOf(m_byte, "randint(0, 256, 5, 7, 3)");
        QCOMPARE(read(m_byte, '@' + m_folder.save(picture, ".png")), spelledOut(picture));
    }

    void anyPartOfAFileReadsAlike() {
        const BufferSpec spec = specOf(ElementType::packed(Scalar::I16, {"x", "y"}), "@fortran.npy", m_samples);
        const Bytes whole = contentsOf(spec);
        for (std::size_t first = 0; first < spec.elementCount(); ++first) {
            Bytes part(whole.size() - 4 * first);
            generate(spec, first, part);
            QVERIFY(std::ranges::equal(part, ByteView(whole).subspan(4 * first)));
        }
    }

    void makesBuffersFromAFormula() {
        QCOMPARE(read(m_float, "fromfunction(10 * i + j, 2, 3)"), "2x3: 0 1 2 10 11 12");
        QCOMPARE(read(m_byte, "fromfunction(lambda y, x: y == x, (2, 2))"), "2x2: 1 0 0 1");
        QCOMPARE(read(ElementType::packed(Scalar::I32, {"x", "y"}), "fromfunction({i, -i}, 3)"), "3: 0 0 1 -1 2 -2");
        QCOMPARE(read(m_float, "array([[1, 2], [3, 4.5]])"), "2x2: 1 2 3 4.5");
        KP_REFUSES(read(m_byte, "fromfunction(100 * i, 4)"), "The formula fails at x[3]");
        KP_REFUSES(read(m_float, "fromfunction(sum(k, 1000000, k), 1000000)"), "over the limit");
    }

    /// KERNELPAD_FUZZ_ROUNDS makes it longer, for a build with sanitizers.
    void damagedFilesAreReadOrRefused() {
        std::vector<std::pair<std::string, std::string>> seeds{
            {".csv", "Title 2026\n\nname;x;y\n\"a;b\";1,5;-2e3\nc;1.000,25;(4)\n"},
            {".csv", "\xEF\xBB\xBF,0,1\r\n0,1.5,nan\r\n1,$2,3%\r\n"}};
        for (const char* name : {"big-f4.npy", "fortran.npy", "record.npy", "longdouble.npy", "rgb.png", "palette.png",
                                 "grey16.png", "halves.jpg", "turned.jpg"})
            seeds.emplace_back(fs::path(name).extension(), sample(name));
        const std::array elements{m_float, m_byte, ElementType::packed(Scalar::I32, {"x", "y"}),
                                  ElementType::packed(Scalar::U8, {"x", "y", "z", "w"})};
        constexpr std::array pieces{"(", ")",  "[",          "'",    "\"",  ",",  ";",       "\n",
                                    "0", "-1", "4294967296", "True", "c16", "V3", "\xFF\xFE"};
        std::mt19937 random(1);
        int readCount = 0;
        const int rounds = std::max(qEnvironmentVariableIntValue("KERNELPAD_FUZZ_ROUNDS"), 3000);
        for (int round = 0; round < rounds; ++round) {
            auto [ending, bytes] = seeds.at(random() % seeds.size());
            for (unsigned edits = 1 + random() % 3; edits > 0 && !bytes.empty(); --edits) {
                const std::size_t at = random() % bytes.size();
                const std::string piece = random() % 2 == 0 ? pieces.at(random() % pieces.size())
                                                            : std::string(1, static_cast<char>(random()));
                bytes.replace(at, random() % 4 == 0 ? random() % 30 : piece.size(), piece);
            }
            const std::string file = m_folder.write(ending, bytes);
            try {
                const BufferSpec spec = specOf(elements.at(random() % elements.size()), '@' + file);
                readCount += spec.bytes() < (1U << 20U) && !contentsOf(spec).empty() ? 1 : 0;
            } catch (const Error& error) {
                QVERIFY2(error.kind() == ErrorKind::BadInput && contains(error.what(), file), error.what());
            }
            fs::remove(file);
        }
        QVERIFY2(readCount > rounds / 20 && readCount < rounds,
                 "The damage should be neither always fatal nor always harmless.");
    }
};

KP_TEST(DataFileTest)

#include "data_file_test.moc"
