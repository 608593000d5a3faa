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
            text += chance() ? line({"", "", ""}) : "";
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
        QCOMPARE(read("value\n1,5\n2,25\n"), "2: 1.5 2.25");
        QCOMPARE(spelledOut(open("18446744073709551615\n9007199254740993\n", "", Scalar::U64)),
                 "2: 18446744073709551615 9007199254740993");
    }

    void leavesOutWhatIsNoDataAndSaysSo() {
        const BufferSpec spec = open(",name,x\n0,ant,1.5\n1,bee,2.5\nTotal,,4\n");
        QCOMPARE(spelledOut(spec), "2: 1.5 2.5");
        const std::string notes = join(spec.data.notes, " ");
        KP_CONTAINS(notes, "from line 4 on is taken for a footer");
        KP_CONTAINS(notes, "only numbers the rows");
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
