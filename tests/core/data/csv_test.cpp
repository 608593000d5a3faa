#include "core/data/files/csv_writer.h"
#include "core/source/text_file.h"
#include "tests/core/data/data_folder.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

#include <fmt/format.h>

#include <random>

using namespace kp;
using namespace kp::test;

class CsvTest : public QObject {
    Q_OBJECT

    DataFolder m_folder;

    BufferSpec open(std::string_view text, std::string_view options = "", Scalar scalar = Scalar::F64) {
        return specOf(ElementType::packed(scalar), fmt::format("load({}{})", m_folder.write(".csv", text), options));
    }
    std::string read(std::string_view text, std::string_view options = "") { return spelledOut(open(text, options)); }

private Q_SLOTS:
    void readsATableHoweverItWasSaved() {
        std::mt19937 random(3);
        const auto chance = [&] { return random() % 2 == 0; };
        for (int round = 0; round < 300; ++round) {
            const std::string separator(1, ",;\t|"[random() % 4]);
            const std::string mark = chance() ? "," : ".";
            const bool quotes = mark == separator || chance();
            const auto line = [&](std::vector<std::string> cells) {
                for (std::string& cell : cells)
                    cell = quotes && !cell.empty() ? fmt::format("\"{}\"", cell) : cell;
                return join(cells, separator) + '\n';
            };
            std::string text = chance() ? line({"Readings for 2026", "", ""}) + line({"", "", ""}) : "";
            text += chance() ? line({"höhe", "b", "c"}) : "";
            text += line({"1" + mark + "5", "-2", "3"});
            text += chance() ? "\n" : "";
            text += line({"4", "0" + mark + "25", "6" + mark + "5E+02"});
            text.resize(text.size() - (chance() ? 1 : 0));
            text = replaceAll(text, "\n", std::array{"\n", "\r\n", "\r"}.at(random() % 3));
            const auto encoding = std::array{Encoding::Utf8, Encoding::Utf8WithMark, Encoding::Utf16Little,
                                             Encoding::Utf16Big, Encoding::Windows1252}
                                      .at(random() % 5);
            const std::string values = read(encodeText(text, {encoding}));
            QVERIFY2(values == "2x3: 1.5 -2 3 4 0.25 650", fmt::format("{} from\n{}", values, text).c_str());
        }
    }

    void readsNumbersAsSpreadsheetsShowThem() {
        QCOMPARE(read("a;b\n1.234,5;50 %\n(3,5);€2,00\n"), "2x2: 1234.5 0.5 -3.5 2");
        QCOMPARE(read("a,b\n\"1,234.5\",TRUE\n-inf,nan\n"), "2x2: 1234.5 1 -inf nan");
        QCOMPARE(read("sep=;\n1;2\n3;4\n"), "2x2: 1 2 3 4");
        QCOMPARE(read("# from savetxt\n1.0e+00 2.0e+00\n3.0e+00 4.0e+00\n"), "2x2: 1 2 3 4");
        QCOMPARE(read("value\n1,5\n2\n2,25\n"), "3: 1.5 2 2.25");
        QCOMPARE(read("1,5 2,5\n3,5 4,5\n"), "2x2: 1.5 2.5 3.5 4.5");
        QCOMPARE(read("0x10\n0x20\n30"), "3: 16 32 30");
        QCOMPARE(spelledOut(open("18446744073709551615\n9007199254740993\n", "", Scalar::U64)),
                 "2: 18446744073709551615 9007199254740993");
    }

    void leavesOutWhatIsNoDataAndSaysSo() {
        const BufferSpec spec = open(",name,x\n0,ant,1.5\n1,bee,2.5\nTotal,,4\n");
        QCOMPARE(spelledOut(spec), "2: 1.5 2.5");
        const std::string notes = join(spec.data.notes, " ");
        KP_CONTAINS(notes, "from line 4 on is taken for a footer");
        KP_CONTAINS(notes, "taken for the labels of the rows");
        KP_CONTAINS(notes, "Column 'name' holds text");
        QCOMPARE(read("t,x,y\n0,1,2\n1,3,4\n", ", columns=(y, x)"), "2x2: 2 1 4 3");
    }

    void asksWhereAFileIsAmbiguous() {
        KP_REFUSES(read("1,5\n2,7\n"), "could be two numbers, or one with a decimal comma");
        QCOMPARE(read("1,5\n2,7\n", ", decimal=comma"), "2: 1.5 2.7");
        QCOMPARE(read("1,5\n2,7\n", ", decimal=point"), "2x2: 1 5 2 7");
        KP_REFUSES(read("a\tb\n1,234\t5\n"), "could mark decimals or thousands");
        KP_REFUSES(read("1.5;2\n3,5;4\n"),
                   "a decimal point in '1.5' on line 1, but a decimal comma in '3,5' on line 2");
    }

    void neitherLosesNorGainsInSilence_data() { // NOLINT(readability-identifier-naming): Qt Test looks for this name.
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QByteArray>("message");
        QTest::addColumn<QByteArray>("option");
        QTest::addColumn<QByteArray>("values");
        const auto add = [](const char* name, const QByteArray& text, const QByteArray& message,
                            const QByteArray& option,
                            const QByteArray& values) { QTest::newRow(name) << text << message << option << values; };
        add("numbered header", "0,1,2\n0.5,0.25,0.125\n1.5,2.5,3.5", "skip=1", "skip=1",
            "2x3: 0.5 0.25 0.125 1.5 2.5 3.5");
        add("or data", "0,1,2\n0.5,0.25,0.125", "skip=0", "skip=0", "2x3: 0 1 2 0.5 0.25 0.125");
        add("years", "city,2019,2020\nRome,1.5,2\n", "skip=1", "skip=1", "2: 1.5 2");
        add("missing value", "x\n1.0\n\"\"\n3.0", "Line 3 is empty", "empty=nan", "3: 1 nan 3");
        add("missing last", "x\n1.0\n\"\"\n", "Line 3 is empty", "empty=0", "2: 1 0");
        add("blank cell", "x\n1.0\n\n3.0\n\n", "Line 3 is empty", "empty=0", "3: 1 0 3");
        add("empty row", "x,y\n1.5,2.0\n,\n3.0,4.0", "empty=nan", "empty=nan", "3x2: 1.5 2 nan nan 3 4");
        add("or spacing", "x,y\n1.5,2.0\n,\n3.0,4.0", "empty_rows=skip", "empty_rows=skip", "2x2: 1.5 2 3 4");
        add("NA first", "x\nNA\n2\n3\n4", "'NA' on line 2", "empty=0", "4: 0 2 3 4");
        add("NA last", "x\n2\n3\nNA", "'NA' on line 4", "empty=0", "3: 2 3 0");
        add("mostly NA", "x,y\n1.5,2\n2.5,NA\n3.5,NA", "'NA' on line 3", "empty=0", "3x2: 1.5 2 2.5 0 3.5 0");
        add("empty column", "x,y\n1.5,\n2.5,\n", "Column 'y' is empty", "columns=X", "2: 1.5 2.5");
        add("first is missing", "name,x\nant,\nbee,2\n", "empty on line 2", "empty=0", "2: 0 2");
        add("suffix", "1.5f\n2\n3\n", "'1.5f' on line 1", "skip=1", "2: 2 3");
        add("list", "[1, 2, 3]", "'[1' on line 1", "columns=1", "1: 2");
        add("title or header", "my data\n1,5\n2,7", "decimal=point", "decimal=point", "2x2: 1 5 2 7");
        add("thousands", "1,234\n2,345\n999", "decimal=point", "decimal=point", "3: 1234 2345 999");
        add("or decimals", "1,234\n2,345\n999", "decimal=comma", "decimal=comma", "3: 1.234 2.345 999");
    }

    void neitherLosesNorGainsInSilence() {
        QFETCH(const QByteArray, text);
        QFETCH(const QByteArray, message);
        QFETCH(const QByteArray, option);
        QFETCH(const QByteArray, values);
        KP_REFUSES(read(text.toStdString()), message.toStdString());
        QCOMPARE(read(text.toStdString(), ", " + option.toStdString()), values.toStdString());
    }

    void notesWhatItCannotKnow() {
        const auto notesOn = [&](std::string_view text) { return join(open(text).data.notes, " "); };
        QCOMPARE(read(",x,y\n0,0.5,1\n2,0.25,2\n5,0.75,3"), "3x2: 0.5 1 0.25 2 0.75 3");
        QCOMPARE(read("    x  y\n0 0.5  1\n1 2.5  2\n"), "2x2: 0.5 1 2.5 2");
        KP_CONTAINS(notesOn("0,1,2\n7,8,9\n"), "could be a header");
        KP_CONTAINS(notesOn("0\n5\n7\n"), "could be a header");
        KP_CONTAINS(notesOn("0\n1\n2\n"), "could be a header");
        KP_CONTAINS(notesOn("id,x\n0,1.5\n1,2.5\n"), "Column 'id' numbers the rows");
        KP_CONTAINS(notesOn("0\n0.5\n1.0\n"), "could be a header");
        KP_CONTAINS(notesOn("x\noops\n1\n"), "down to line 1 is taken for a title, and line 2 for the header");
        KP_CONTAINS(notesOn("x,y\n1,2\n,\n"), "1 empty row, on line 3");
        KP_CONTAINS(notesOn("1.234;5\n"), "decimal=comma");
        QCOMPARE(notesOn("1,2,3\n4,5,6\n\n") + notesOn("x,y\n1,2\n\n3,4\n"), "");
    }

    void fillsAStructByNameInAnyCase() {
        const auto points = [&](std::string_view text, std::string_view options = "") {
            return spelledOut(specOf(ElementType::packed(Scalar::F32, {"x", "y"}),
                                     fmt::format("load({}{})", m_folder.write(".csv", text), options)));
        };
        QCOMPARE(points("Y,X\n1,2\n"), "1: 2 1");
        QCOMPARE(points("# y x\n1 2\n"), "1: 2 1");
        QCOMPARE(points("X,y,x\n1,2,3\n"), "1: 3 2");
        KP_REFUSES(points("Y,Z\n1,2\n"), "It has no field 'x'");
        QCOMPARE(points("Y,Z\n1,2\n", ", columns=(y, z)"), "1: 1 2");
    }

    /// tests/samples/tables/README.md says which program wrote each.
    void readsWhatOtherProgramsWrote() {
        int count = 0;
        for (const fs::path& file : fs::directory_iterator(repositoryFile("tests/samples/tables"))) {
            if (file.extension() == ".md")
                continue;
            const bool hasGap = contains(file.filename().string(), "gap");
            const std::string text = fmt::format("load({}{})", file.string(), hasGap ? ", empty=nan" : "");
            const std::string values = spelledOut(specOf(ElementType::packed(Scalar::F64, {"x", "y"}), text));
            QVERIFY2(values == (hasGap ? "3: 0.5 1234.25 nan nan -2 3" : "2: 0.5 1234.25 -2 3"),
                     (text + values).c_str());
            ++count;
        }
        QVERIFY(count > 10);
    }

    void namesTheBadCell() {
        KP_REFUSES(read("a,b,c\n1,2,3\n4,,6\n7,8,9\n"), "Column 'b' is empty on line 3");
        QCOMPARE(read("a,b,c\n1,2,3\n4,,6\n", ", empty=-1"), "2x3: 1 2 3 4 -1 6");
        KP_REFUSES(read("a,b,c\n1,2,3\n4,#DIV/0!,6\n7,8,9\n"), "'#DIV/0!' on line 3");
        KP_REFUSES(read("1,2,3\n\"4,5,6\n"), "line 2 is never closed");
        KP_REFUSES(read("a,b\n"), "no column of numbers");
        KP_REFUSES(read("a,b\n1,2\n", ", columns=z"), "Its columns are a, b.");
    }

    void textStaysTextInASpreadsheet() {
        for (const char* formula : {"=1+1", "+A1", "-A1", "@SUM(A1)", " =1"})
            QCOMPARE(csvCell(formula), std::string("'") + formula);
        QCOMPARE(csvCell("-1.5"), "-1.5");
        QCOMPARE(csvCell("a;=1"), "\"a;=1\"");
        QCOMPARE(csvCell("say \"x\""), "\"say \"\"x\"\"\"");
    }
};

KP_TEST(CsvTest)

#include "csv_test.moc"
