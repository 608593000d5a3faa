#include "core/base/limits.h"
#include "core/source/language/cursor_context.h"
#include "core/source/plain_characters.h"
#include "core/source/scan/constant_expression.h"
#include "core/source/scan/kernel_uses.h"
#include "core/source/scan/rewrite.h"
#include "tests/support/checks.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_registry.h"

#include <random>

using namespace kp;
using namespace kp::scan;

namespace {

/// A source that includes nothing but itself.
struct Scanned {
    explicit Scanned(const std::string& source) : code(read(source)), declarations(code) {}

    Lexemes read(const std::string& source) {
        const auto findHeader = [&](const std::string& name, bool /*isQuoted*/, const std::string& /*includer*/) {
            return name == "self" ? FoundHeader{HeaderKind::Own, "self", &source} : FoundHeader();
        };
        preprocess("main.cu", source, {{}, findHeader, [](auto /*name*/, auto /*includes*/) { return std::nullopt; }},
                   unit);
        return unit.lexemes;
    }

    std::string deviceText() const {
        const std::vector<Verdict> verdicts = selectDeviceCode(code, declarations, {}, {});
        return rewrite(unit, editsFor(code, declarations, verdicts), {}).front().text;
    }

    Unit unit;
    Code code;
    Declarations declarations;
};

std::string expanded(const std::string& source) {
    std::string text;
    const Scanned scanned(source);
    for (const Lexeme& lexeme : scanned.unit.lexemes)
        text.append(text.empty() ? "" : " ").append(lexeme.text);
    return text;
}

std::string instancesIn(const std::string& host) {
    const Scanned scanned("template <typename T, int N = 7> __global__ void k(const T* x, T y) {}\n" + host);
    std::vector<std::string> names;
    for (const KernelUse& use : findKernelUses(scanned.code, scanned.declarations).uses)
        names.push_back(use.name);
    return join(names, "; ");
}

/// "GRID BLOCK SHARED | BYTES VALUE", with '?' for what is unknown and '~' before what is uncertain.
std::string siteIn(const std::string& host) {
    const Scanned scanned("__global__ void k(float* x, int n) {}\n" + host);
    const LaunchSite site = findKernelUses(scanned.code, scanned.declarations).uses.at(0).site.value();
    const auto shown = [](const SiteFormula& each) {
        return each.text.empty() ? "?" : (each.isCertain ? "" : "~") + each.text;
    };
    const auto extent = [&](const std::array<SiteFormula, 3>& sides) {
        return fmt::format("{},{},{}", shown(sides[0]), shown(sides[1]), shown(sides[2]));
    };
    return fmt::format("{} {} {} | {} {}", extent(site.gridSides), extent(site.blockSides), shown(site.shared),
                       shown(site.arguments.at(0).bytes), shown(site.arguments.at(1).number));
}

struct Term {
    std::string text;
    std::int64_t value = 0;
};

Term randomHostTerm(std::mt19937& random, int depth) {
    if (depth == 0) {
        const std::int64_t value = random() % 20;
        return {random() % 2 == 0 ? fmt::format("{}u", value) : fmt::format("0x{:x}", value), value};
    }
    const Term a = randomHostTerm(random, depth - 1);
    const Term b = randomHostTerm(random, depth - 1);
    const Term c = randomHostTerm(random, 0);
    const std::array<Term, 6> choices{{{"({} + {} * {})", a.value + b.value * c.value},
                                       {"({} - {} - {})", a.value - b.value - c.value},
                                       {"({} < {} ? 1 : {})", a.value < b.value ? 1 : c.value},
                                       {"(-{} / 3 >> 1 | {} & {})", ((-a.value / 3) >> 1) | (b.value & c.value)},
                                       {"(!{} || {} >= {})", a.value == 0 || b.value >= c.value ? 1 : 0},
                                       {"({} % 7 ^ ~{} + {})", (a.value % 7) ^ (~b.value + c.value)}}};
    const Term& chosen = choices.at(random() % choices.size());
    return {fmt::format(fmt::runtime(chosen.text), a.text, b.text, c.text), chosen.value};
}

std::string mutatedSource(std::string text, std::mt19937& random) {
    constexpr std::array pieces{
        "{",      "}",   "(",  ")",    "<",          ">",          "<<<",          ">>>",
        ";",      ",",   "::", "=",    "\n#if ",     "\n#endif\n", "\n#define T ", "##",
        "#",      "\"",  "/*", "\\\n", " template ", " operator ", " struct ",     " __global__ ",
        "\u201C", "\xff"};
    for (unsigned edits = 1 + random() % 6; edits > 0; --edits) {
        const std::size_t at = random() % (text.size() + 1);
        const unsigned kind = random() % 8;
        if (kind < 4)
            text.insert(at, pieces.at(random() % pieces.size()));
        else if (kind < 6)
            text.erase(at, random() % 12);
        else if (kind == 6)
            text.insert(at, text.substr(random() % (text.size() + 1), random() % 60));
        else
            text.resize(std::max(at, text.size() / 2));
    }
    return text;
}

} // namespace

class SourceScanTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void expandsMacrosAsACompilerDoes() {
        QCOMPARE(expanded("#define A B + A\n#define B (A)\nA"), "( A ) + A");
        QCOMPARE(expanded("#define S(x) #x\n#define Q(x) S(x)\n#define N 4\nS(N) Q(N) S(\"a\")"),
                 "\"N\" \"4\" \"\\\"a\\\"\"");
        QCOMPARE(expanded("#define J(a, b) a##b\nJ(x, 1) J(, y) J(z,) J(<, <) J (f(1, 2), g)"),
                 "x1 y z << f ( 1 , 2 ) g");
        QCOMPARE(expanded("#define P(f, ...) p(f, ##__VA_ARGS__)\nP(1) P(1, 2, 3)"), "p ( 1 ) p ( 1 , 2 , 3 )");
        QCOMPARE(expanded("#define P(f, ...) f __VA_OPT__((,)) __VA_ARGS__\nP(1) P(1, 2)"), "1 1 ( , ) 2");
        QCOMPARE(expanded("#define F G\n#define G(x) [x]\nF(1) G; G(\n#ifdef F\n2\n#else\n3\n#endif\n)"),
                 "[ 1 ] G ; [ 2 ]");
        QCOMPARE(expanded("#if 0\n#if 1\na\n#endif\n#elif !defined X && 1.5e+1 > 2\nb\n#else\nc\n#endif"), "b");
    }

    void evaluatesAsACompilerDoes() {
        std::mt19937 random(5);
        const NameReader noNames = [](std::size_t& at) { return ++at, std::nullopt; };
        for (int round = 0; round < 500; ++round) {
            const Term term = randomHostTerm(random, 3);
            QVERIFY2(evaluate(lex(term.text), noNames) == scan::Constant(term.value), term.text.c_str());
        }
        for (const char* text : {"1 / 0", "1 << 64", "(1", "1 2", "", "n + 1", "0x7fffffffffffffff + 1", "(int)1e30"})
            QVERIFY2(!evaluate(lex(text), noNames), text);
    }

    void readsTemplateArguments() {
        QCOMPARE(instancesIn("void f() { k<float, 2><<<1, 1>>>(0, 0); k<float,2><<<2, 1>>>(0, 0); }"), "k<float, 2>");
        QCOMPARE(instancesIn("void f(double* p) { k<<<1, 1>>>(p + 1, 0); k<<<1, 1>>>((const int*)p, 0); }"),
                 "k<double>; k<int>");
        QCOMPARE(instancesIn("void f() { const int a = 2, b = a * 4; using R = short; k<R, b / a><<<1, 1>>>(0, 0); }"),
                 "k<short, (2 * 4) / 2>");
        QCOMPARE(instancesIn("template <class U, int M = 3> void f(U* p) { k<U, M><<<1, 1>>>(p, 0); }\n"
                             "template <class V> void g() { V* q; f(q); }\nint main() { g<long>(); f<char, 1>(0); }"),
                 "k<long, 3>; k<char, 1>");
        QCOMPARE(instancesIn("template <class U> struct A { void f() { k<U, 1><<<1, 1>>>(0, 0); } void g(); };\n"
                             "template <class U> void A<U>::g() { k<U, 2><<<1, 1>>>(0, 0); }\ntemplate struct A<int>;"),
                 "k<int, 1>; k<int, 2>");
        QCOMPARE(instancesIn(
                     "#define GO(n) case n: k<int, n><<<1, 1>>>(0, 0)\nvoid f(int n) { switch (n) { GO(1); GO(2); } }"),
                 "k<int, 1>; k<int, 2>");
        QCOMPARE(instancesIn("void f() { k<<<1, 1>>>(nullptr, std::bool_constant<true>{}); }"),
                 "k<std::bool_constant<true>>");
        QCOMPARE(instancesIn("namespace n { struct S {}; void f() { launch((void*)k<S>); } }"), "k<n::S>");
        QCOMPARE(instancesIn("void f(Tensor t) { AT_DISPATCH_FLOATING_TYPES(t.type(), \"k\", [&] { k<<<1, "
                             "1>>>(t.data_ptr<scalar_t>(), 0); }); }"),
                 "k<float>; k<double>");
        QCOMPARE(
            instancesIn(
                "void f(thrust::device_vector<int>& v) { k<<<1, 1>>>(thrust::raw_pointer_cast(v.data()), v[0]); }"),
            "k<int>");
    }

    void guessesNoTemplateArgument() {
        QCOMPARE(instancesIn("void f() { k<<<1, 1>>>(pointer(), value()); }"), "");
        QCOMPARE(instancesIn("template <class U> void unused(U* p) { k<<<1, 1>>>(p, *p); }"), "");
        QCOMPARE(instancesIn("const int n = 1; void f(int n) { k<int, n><<<1, 1>>>(0, 0); }"), "");
    }

    void readsLaunchesAsFormulas() {
        QCOMPARE(siteIn("#define N (1 << 10)\nint main() { float* p; size_t bytes = N * sizeof(float); "
                        "CHECK(cudaMalloc((void**)&p, bytes));"
                        "k<<<(N + 255) / 256, 256>>>(p, N); }"),
                 "cdiv(n, 256),1,1 256,1,1 0 | n * 4 1024");
        QCOMPARE(siteIn("int up(int a, int b) { return (a + b - 1) / b; }\nvoid run(float* p, int w) { dim3 b(16, 8), "
                        "g(up(w, b.x), ceil(w / 8.0));"
                        "k<<<g, b, b.x * sizeof(double2)>>>(p, w); }\nint main() { float* q; cudaMalloc(&q, 40); "
                        "run(q, 20); }"),
                 "cdiv(n, blockDim.x),ceil(n / 8.0),1 16,8,1 blockDim.x * 16 | 40 20");
        QCOMPARE(
            siteIn(
                "int main() { dim3 g; g.y = 3; int n; n = std::min(5, 9); { int n; } k<<<g, dim3{2, 2, 2}>>>(0, n); }"),
            "1,3,1 2,2,2 0 | ? 5");
    }

    void takesNoVariableForAConstant() {
        for (const char* change :
             {"if (argc > 1) n = 2;", "if (argc) { n = 2; }", "n *= 2;", "++n;", "scanf(\"%d\", &n);", "std::cin >> n;",
              "choose(0, n);", "n >>= 1;", "int& r = n; r = 2;", "auto& r{n}; r = 2;", "std::swap(n, argc);",
              "options.read<int>(n);", "auto set = [&] { n = 2; };", "auto set = [](int& m) { m = 2; }; set(n);",
              "switch (argc) { case 1: n = 2; }"})
            QCOMPARE(siteIn(fmt::format(
                         "void choose(int, int& n);\nint main(int argc) {{ int n = 8; {} k<<<n, 32, n>>>(0, n); }}",
                         change)),
                     "n,1,1 32,1,1 n | ? ~8");
        QCOMPARE(siteIn("int main() { for (int n = 1; n < 9; n *= 2) k<<<1, 0>>>(0, n); }"), "1,1,1 0,1,1 0 | ? ~1");
        QCOMPARE(siteIn("int main() { int n = 4; while (n) { k<<<1, 1>>>(0, n); n /= 2; } }"), "1,1,1 1,1,1 0 | ? ~4");
        QCOMPARE(siteIn("int main() { int n = 4; do { k<<<1, 1>>>(0, n); } while (--n); }"), "1,1,1 1,1,1 0 | ? ~4");
        QCOMPARE(siteIn("int main() { int n = 4; dim3 g(n); n = n * 2; k<<<g, 1>>>(0, n); n = 0; }"),
                 "4,1,1 1,1,1 0 | ? 8");
        QCOMPARE(siteIn("int main() { int b = 0; ask(&b); k<<<1, b>>>(0, 1); }"), "1,1,1 ?,1,1 0 | ? 1");
        QCOMPARE(siteIn("void f(Config c) { k<<<c.grid, c.block>>>(0, 0); }"), "?,?,? ?,?,? 0 | ? 0");
    }

    void outlinesEveryBranch() {
        std::string text;
        for (const language::Name& symbol :
             language::namesIn(
                 "#define SQ(x) x * x\n#if A\nvoid f(int a) {\n#else\nvoid f() {\n#endif\n}\n"
                 "#if B\nenum E { one };\n#else\nstruct S { int x; __device__ int get() const; };\n#endif\n"
                 "template <int N>\n__global__ void __launch_bounds__(N) k(float* __restrict__ x) { if (x) {\n}\n"
                 "__global__ void next() {}",
                 "")
                 .names)
            text +=
                fmt::format("{} {} {} {}; ", symbol.line, static_cast<int>(symbol.kind), symbol.text, symbol.signature);
        QCOMPARE(text, "1 5 SQ SQ(x); 3 2 f void f(int a); 9 3 E enum E { one };; 9 4 one enum E { one };; "
                       "11 3 S struct S { int x; __device__ int get() const; };; 11 1 get int get(); "
                       "14 0 k void k(float* __restrict__ x); 16 0 next void next(); ");
    }

    void keepsTypographyInCommentsAndStrings() {
        QCOMPARE(withPlainCharacters(
                     "a\u00A0\u2013 b; // \u201Cc\n\"\u2013\u201C\" \u201Cx \u2013 y\u201D \"z\u201D;\u200B"),
                 "a - b; // \u201Cc\n\"\u2013\u201C\" \"x \u2013 y\" \"z\";");
    }

    void survivesAnyTextAndKeepsItsLines() {
        std::mt19937 random(11);
        const std::string program =
            readFile(test::repositoryFile("tests/samples/scanner_seed.cu"), limits::sourceBytes);
        int scannedCount = 0;
        const int rounds = std::max(qEnvironmentVariableIntValue("KERNELPAD_FUZZ_ROUNDS"), 3000);
        for (int round = 0; round < rounds; ++round) {
            const std::string text = mutatedSource(program, random);
            const auto lineCount = std::count(text.begin(), text.end(), '\n');
            for (const language::Name& symbol : language::namesIn(text, "").names)
                QVERIFY2(symbol.line >= 1 && symbol.line <= lineCount + 1, text.c_str());
            language::contextAfter(text.substr(0, random() % (text.size() + 1)));
            try {
                const Scanned scanned(text);
                findKernelUses(scanned.code, scanned.declarations);
                const std::string device = scanned.deviceText();
                QVERIFY2(std::count(device.begin(), device.end(), '\n') == lineCount, text.c_str());
                ++scannedCount;
            } catch (const Error& refusal) {
                QVERIFY2(contains(refusal.what(), "limit") || contains(refusal.what(), "closing parenthesis"),
                         refusal.what());
            }
        }
        QVERIFY(scannedCount > rounds / 2);
    }

    void survivesDeepNestingAndLongChains() {
        for (const char* piece : {"(", "{", "a<", "namespace a {", "struct a {", "a::", "-", "k<<<", "template <", "x.",
                                  "1 ? ", "operator ", "int a = a;"}) {
            std::string chain;
            for (int count = 0; count < 20'000; ++count)
                chain += piece;
            const std::string source = fmt::format(
                "__global__ void k(int) {{}}\n#if {0}\n#endif\nint main() {{ k<<<{0}, 1>>>({0}); }}\n{0}", chain);
            language::contextAfter(chain);
            const Scanned scanned(source);
            findKernelUses(scanned.code, scanned.declarations);
            QVERIFY2(scanned.deviceText().starts_with("__global__ void k"), piece);
            QCOMPARE(language::namesIn(source, "").names.at(0).text, "k");
        }
    }
};

KP_TEST(SourceScanTest)
#include "source_scan_test.moc"
