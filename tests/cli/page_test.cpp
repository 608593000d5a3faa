#include "tests/cli/kpad_report.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

#include <QRegularExpression>

using namespace kp;
using namespace kp::test;

class PageTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

private Q_SLOTS:
    void theUsersTextStaysText() {
        m_box.write("<i>.h", "// </pre><script>alert(2)</script>\n");
        m_box.write(
            "<u>.cu",
            "#include \"<i>.h\"\n// </pre><script>alert(1)</script> {0} &amp;\n"
            "template <typename b> __global__ void f(b* y) { y[threadIdx.x] = 1; printf(\"<img src=x>\\xFF\\1\"); }\n");
        kpadReport(m_box,
                   {"run", "<u>.cu", "--kernel", "f<int>", "-DX=\"<script>\"", "--block", "1", "--grid", "1", "--arg",
                    "y=zeros(2)", "--html", "page.html"},
                   0);
        const std::string page = m_box.read("page.html");
        for (const char* markup : {"<script", "<i>", "<u>", "<int>", "src=x>", "\xFF", "\1"})
            QVERIFY2(!contains(page, markup), markup);
        for (const char* text : {"&#60;script&#62;alert(1)", "alert(2)", "{0} &#38;amp;", "<h1>f&#60;int&#62;</h1>"})
            KP_CONTAINS(page, text);
    }

    void itHasPlotsAndFindingsAndLoadsNothing() {
        m_box.write("k.cu", "__global__ void f(float* line, float* plane) {\n line[0] = threadIdx.x;\n line[5] = "
                            "plane[3] = sqrtf(-1.0f - line[1]);\n}\n");
        kpadReport(m_box,
                   {"run", "k.cu", "--check", "--profile", "--grid", "1", "--block", "64", "--arg", "line=arange(2000)",
                    "--arg", "plane=rand(900, 3000)", "--html", "page.html"},
                   1);
        const std::string page = m_box.read("page.html");
        for (const char* part :
             {"<polyline", "<g class=\"nan\"", "data:image/png;base64,", "1 NaN", "<b>race</b> at <a href=\"#line2\">",
              "<span id=\"line2\" class=\"bad\">", ">Sectors</th>", "<td>line[0] = threadIdx.x;</td>"})
            KP_CONTAINS(page, part);
        QVERIFY(!QString::fromStdString(page).contains(QRegularExpression("(src|href)=\"(?!data:|#)")));
    }

    void aFaultStillGivesAPageAndABadNameWastesNoRun() {
        m_box.write("fault.cu", "__global__ void f(int* y) { y[1 << 30] = 1; }");
        kpadReport(m_box, {"run", "fault.cu", "--device", "cpu", "--arg", "y=zeros(1)", "--html", "fault.html"}, 1);
        KP_CONTAINS(m_box.read("fault.html"), "<h2>Findings</h2>");
        KP_CONTAINS(kpadReport(m_box, {"run", "fault.cu", "--html", "fault.cu"}, 2)["error"], "must end in .html");
    }
};

KP_TEST(PageTest)
#include "page_test.moc"
