#include "core/base/text.h"
#include "core/base/unicode.h"
#include "core/source/directives.h"
#include "core/source/kernel_bodies.h"
#include "core/source/source_files.h"
#include "core/source/text_file.h"
#include "core/source/tokens.h"
#include "tests/support/checks.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_registry.h"

#include <random>

namespace kp::test {
namespace {

std::string tokensJoined(std::string_view source) {
    std::vector<std::string> texts;
    for (const Token& token : tokenize(source))
        texts.emplace_back(token.text);
    return join(texts, "|");
}

} // namespace

class SourceTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void recognisesEncodings() {
        using namespace std::string_literals;
        const auto cases = std::to_array<std::pair<std::string, Encoding>>({
            {"a é€", Encoding::Utf8},
            {"\xEF\xBB\xBF"s + "a é€", Encoding::Utf8WithMark},
            {"\xFF\xFE\x61\0 \0\xE9\0\xAC\x20"s, Encoding::Utf16Little},
            {"a\0 \0\xE9\0\xAC\x20"s, Encoding::Utf16Little},
            {"\xFE\xFF\0a\0 \0\xE9\x20\xAC"s, Encoding::Utf16Big},
            {"a \xE9\x80", Encoding::Windows1252},
        });
        for (const auto& [bytes, encoding] : cases) {
            const TextFile file = decodeText(bytes, "a.cu");
            QCOMPARE(file.text, "a é€");
            QCOMPARE(nameOf(file.format.encoding), nameOf(encoding));
        }
        QCOMPARE(decodeText("a\rb\r", "a.cu").text, "a\nb\n");
        KP_REFUSES(decodeText("\177ELF\2\1\0\0"s, "a.cubin"), "a.cubin is not a text file");
        KP_REFUSES(decodeText("\xFF\xFE\x00\xD8"s, "a.cu"), "not a text file");
        KP_REFUSES(encodeText("λ", {Encoding::Windows1252}), "no character 'λ'");
    }

    void readsBackWhatItWroteInUnicode() {
        constexpr std::array<const char*, 8> pieces{"a", " ", "\n", "é", "€", "\U0001F600", "\U0010FFFF", "\uFFFD"};
        std::mt19937 random(3);
        for (int round = 0; round < 2000; ++round) {
            std::string text = "\n";
            for (auto count = random() % 20; count > 0; --count)
                text += pieces.at(random() % pieces.size());
            const TextFormat format{static_cast<Encoding>(round % 4), random() % 2 == 0};
            const TextFile file = decodeText(encodeText(text, format), "a.cu");
            QCOMPARE(file.text, text);
            QVERIFY(file.format == format);
        }
    }

    void savesAnyBytesAsItOpenedThem() {
        std::mt19937 random(4);
        for (int round = 0; round < 5000; ++round) {
            std::string bytes = "/";
            for (auto count = random() % 12; count > 0; --count)
                bytes += static_cast<char>(1 + random() % 255);
            const TextFile file = decodeText(bytes, "a.cu");
            QCOMPARE(encodeText(file.text, file.format), bytes);
        }
    }

    void keepsAFileAsItWasFirstRead() {
        const Sandbox sandbox;
        const fs::path header = sandbox.write("a.h", "first");
        SourceFiles files;
        QCOMPARE(*files.text(header), "first");
        sandbox.write("a.h", "later");
        QCOMPARE(*files.text(header), "first");
        QVERIFY(!SourceFiles().isUnchanged(files.observe(header)));
        QCOMPARE(files.observe(sandbox.folder()).hash, Dependency::folder);
        QVERIFY(files.observe(sandbox.folder() / "b.h").isAbsent());
    }

    void prefersUnsavedTextByAnyPath() {
        const Sandbox sandbox;
        sandbox.write("sub/other.h", "");
        const std::vector<UnsavedFile> unsaved{{sandbox.write("a.h", "saved"), "edited"},
                                               {sandbox.folder() / "new.h", "never saved"}};
        fs::create_symlink("a.h", sandbox.folder() / "link.h");
        SourceFiles files(unsaved);
        QCOMPARE(*files.text(sandbox.folder() / "link.h"), "edited");
        const std::string* text = files.text(sandbox.folder() / "sub/../new.h");
        QVERIFY(text != nullptr && *text == "never saved");
    }

    void splitsTokens() {
        QCOMPARE(tokensJoined("a/*{*/1'0 // }\\\n}\n'}'\"\\\"}\""), "a|1'0|'}'|\"\\\"}\"");
        QCOMPARE(tokensJoined("R\"x()\"})x\";"), "R\"x()\"})x\"|;");
        QCOMPARE(tokensJoined(" # define A \\\r\n 1\nb # c"), "# define A \\\r\n 1|b|#|c");
    }

    void readsIncludesAsACompilerDoes() {
        const auto included = [](std::string_view source) {
            std::string names;
            for (const Directive& each : directivesIn(source)) {
                if (each.isInclude())
                    names += each.header().value_or(HeaderName{"?"}).name + ';';
            }
            return names;
        };
        for (const char* source :
             {"#include \"w.h\"", "#include /* c */ \"w.h\" // d", "/* a\n*/ # /*\n*/ include<w.h>", "%:include <w.h>",
              "%\\\n:inc\\\r\nlude \"w\\ \n.h\"", "#include /\\\n* \"x.h\" *\\\n/ \"w.h\"", "#include_next <w.h>",
              "auto s = \"/*\";\n#include \"w.h\"", "#error it's\n#include \"w.h\""})
            QCOMPARE(included(source), "w.h;");
        for (const char* source : {"/*\n#include \"w.h\"\n*/", "// \\\n#include \"w.h\"", "a #include \"w.h\"",
                                   "R\"x(\n)\"\n#include \"w.h\"\n)x\"", "\"\\\n#include <w.h>\"", "#included <w.h>"})
            QCOMPARE(included(source), "");
        QCOMPARE(included("#include <a//b.h>\n#include \"c\\d.h\"\n#include WHICH"), "a//b.h;c\\d.h;?;");
    }

    void cutsAndRepairsUtf8() {
        QCOMPARE(firstBytes("a€b", 3), "a");
        QCOMPARE(firstBytes("a€b", 4), "a€");
        QCOMPARE(characterCount("a€\xFF\xE2\x82"), 5U);
        const auto isNoEuro = [](char32_t code) { return code != U'€'; };
        QCOMPARE(withOnlyAllowed("é€\xC0\xAF-\xED\xA0\x80", isNoEuro, "_"), "é_____-___");
    }

    void leavesOutKernelBodiesAndNothingElse() {
        QCOMPARE(
            withoutKernelBodies("struct S { int a; }; __global__ void k(S s = {}) { if (1) { \"}\"; } } int f() {}"),
            "struct S { int a; }; __global__ void k(S s = {}) {} int f() {}");
        QCOMPARE(
            withStubsForKernels(
                "__global__ __launch_bounds__(N) void k(long long, a::B, C<1, 2> const c, T... d) { f(); }"),
            R"(__global__ __launch_bounds__(N) void k(long long, a::B, C<1, 2> const c, T... d) {asm volatile("" :: "l"(&c));})");
        QCOMPARE(withoutKernelBodies("__global__ void k() {\n#pragma unroll\nfor (;;); }"), "__global__ void k() {}");
        for (const char* doubtful : {
                 "__global__ void k(); struct S { int a; };",
                 "__global__ void k() {\n#define T int\n}",
                 "#define END }\n__global__ void k() { END struct S { int a; }; namespace n { } }",
                 "__global__ void k() { a; } struct S { char a[__LINE__]; };",
                 "__global__ void k() { never closed",
             })
            QCOMPARE(withoutKernelBodies(doubtful), doubtful);
    }

    void scansMangledSource() {
        constexpr std::array<const char*, 19> pieces{"__global__ ", "k()", "(",  ")",  "{",  "}",  "\"",
                                                     "'",           "\\",  "\n", "\r", "/*", "*/", "//",
                                                     "#",           "R\"", "1",  ";",  " "};
        std::mt19937 random(5);
        for (int round = 0; round < 20'000; ++round) {
            std::string source;
            for (auto count = random() % 16; count > 0; --count)
                source += pieces.at(random() % pieces.size());
            const char* end = source.data();
            for (const Token& token : tokenize(source)) {
                QVERIFY2(!token.text.empty() && token.text.data() >= end, source.c_str());
                end = token.text.data() + token.text.size();
            }
            QVERIFY2(end <= source.data() + source.size(), source.c_str());
            const std::string kept = withoutKernelBodies(source);
            QCOMPARE(withoutKernelBodies(kept), kept);
        }
    }
};

KP_TEST(SourceTest)

} // namespace kp::test

#include "source_test.moc"
