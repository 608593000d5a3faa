#include "core/base/text.h"
#include "tests/core/compile/workbench.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

#include <future>

namespace kp::test {
namespace {

std::string definingValue(int value) {
    return fmt::format("#define VALUE {}\n", value);
}

} // namespace

/// What must be a miss and what must stay a hit. Each test runs against the memory level and the disk level.
class InvalidationTest : public QObject {
    Q_OBJECT

    static std::string built(Workbench& bench) {
        QFETCH_GLOBAL(bool, isFromMemory);
        if (!isFromMemory)
            bench.restart();
        const BuildResult result = bench.build();
        const bool isWrongLevel = result.cacheUse == CacheUse::Hit && result.isFromMemory != isFromMemory;
        return outcomeOf(result) + (isWrongLevel ? " from the wrong level" : "");
    }

private Q_SLOTS:
    void initTestCase_data() {
        QTest::addColumn<bool>("isFromMemory");
        QTest::newRow("memory") << true;
        QTest::newRow("disk") << false;
    }

    void seesAnEditThatKeepsSizeAndTime() {
        Workbench bench(markedSource("#include \"outer.h\""));
        bench.sandbox.write("outer.h", "#include \"sub/inner.h\"\n");
        const fs::path header = bench.sandbox.write("sub/inner.h", definingValue(1));
        QCOMPARE(built(bench), "miss 1");
        const auto time = fs::last_write_time(header);
        bench.sandbox.write("sub/inner.h", definingValue(2));
        fs::last_write_time(header, time);
        const BuildResult result = bench.build();
        QCOMPARE(outcomeOf(result), "miss 2");
        QCOMPARE(join(result.missReasons, "; "), "inner.h changed");
    }

    void hitsAfterATouchAndAfterAnUndo() {
        Workbench bench(markedSource("#include \"a.h\""));
        const fs::path header = bench.sandbox.write("a.h", definingValue(1));
        QCOMPARE(built(bench), "miss 1");
        fs::last_write_time(header, fs::last_write_time(header) + std::chrono::hours(1));
        QCOMPARE(built(bench), "hit 1");
        bench.sandbox.write("a.h", definingValue(2));
        QCOMPARE(built(bench), "miss 2");
        bench.sandbox.write("b.h", definingValue(3));
        bench.sandbox.write("a.h", "#include \"b.h\"\n");
        QCOMPARE(built(bench), "miss 3");
        for (const int value : {1, 2}) {
            bench.sandbox.write("a.h", definingValue(value));
            QCOMPARE(built(bench), fmt::format("hit {}", value));
        }
        QCOMPARE(bench.compiler.compiles, 3);
        fs::remove(header);
        KP_CONTAINS(built(bench), "failed");
    }

    void followsAnIncludeNamedByAMacro() {
        Workbench bench(markedSource("#define TEXT(x) #x\n#define HEADER(x) TEXT(x.h)\n#include HEADER(NAME)"));
        bench.request.options.defines = {{"NAME", "chosen"}};
        bench.sandbox.write("chosen.h", definingValue(1));
        QCOMPARE(built(bench), "miss 1");
        bench.sandbox.write("NAME.h", "never read");
        QCOMPARE(built(bench), "hit 1");
        bench.sandbox.write("chosen.h", definingValue(2));
        QCOMPARE(built(bench), "miss 2");
    }

    void seesANewHeaderThatShadowsTheOld() {
        Workbench bench(markedSource("#include \"lib/a.h\""));
        const fs::path root = bench.sandbox.folder();
        bench.request.options.includeFolders = {root / "not yet made", root / "first", root / "last"};
        bench.sandbox.write("last/lib/a.h", definingValue(1));
        fs::create_directories(root / "first/lib/a.h");
        QCOMPARE(built(bench), "miss 1");
        fs::remove(root / "first/lib/a.h");
        int value = 1;
        for (const char* name : {"first/lib/a.h", "not yet made/lib/a.h", "lib/a.h"}) {
            bench.sandbox.write(name, definingValue(++value));
            QCOMPARE(built(bench), fmt::format("miss {}", value));
        }
        fs::remove(root / "lib/a.h");
        QCOMPARE(built(bench), "hit 3");
    }

    void seesAHeaderThatShadowsTheToolkits() {
        Workbench bench(markedSource("#include <library_types.h>\n#ifndef VALUE\n#define VALUE 1\n#endif"));
        bench.request.options.includeFolders = {bench.sandbox.folder()};
        QCOMPARE(built(bench), "miss 1");
        bench.sandbox.write("library_types.h", definingValue(2));
        QCOMPARE(built(bench), "miss 2");
    }

    void seesHasIncludeFlip() {
        Workbench bench(markedSource("#if __has_include(\"a.h\")\n#define VALUE 2\n#else\n#define VALUE 1\n#endif"));
        QCOMPARE(built(bench), "miss 1");
        const fs::path header = bench.sandbox.write("a.h", "");
        QCOMPARE(built(bench), "miss 2");
        fs::remove(header);
        QCOMPARE(built(bench), "hit 1");
    }

    void seesALinkPointElsewhere() {
        Workbench bench(markedSource("#include \"current/a.h\""));
        for (const int value : {1, 2}) {
            const fs::path header = bench.sandbox.write(fmt::format("v{}/a.h", value), definingValue(value));
            fs::remove(bench.sandbox.folder() / "current");
            fs::create_directory_symlink(header.parent_path(), bench.sandbox.folder() / "current");
            QCOMPARE(built(bench), fmt::format("miss {}", value));
        }
    }

    void followsACircleOfIncludes() {
        for (const int count : {2, 500}) {
            Workbench bench(markedSource("#include \"0.h\""));
            const auto writeHeader = [&](int index, const std::string& rest) {
                const auto text = index % 2 == 0
                                      ? fmt::format("#pragma once\n#include \"{}.h\"\n", index + 1)
                                      : fmt::format("#ifndef G{0}\n#define G{0}\n#include \"{1}.h\"\n#endif\n", index,
                                                    (index + 1) % count);
                bench.sandbox.write(fmt::format("{}.h", index), text + rest);
            };
            for (int index = 0; index < count; ++index)
                writeHeader(index, index == count - 1 ? definingValue(1) : "");
            QCOMPARE(built(bench), "miss 1");
            QCOMPARE(built(bench), "hit 1");
            QCOMPARE(bench.build().build->headers.size(), static_cast<std::size_t>(count));
            writeHeader(count - 1, definingValue(2));
            QCOMPARE(built(bench), "miss 2");
        }
    }

    void filesABuildUnderTheHeaderThatWasCompiled() {
        Workbench bench(markedSource("#include \"a.h\""));
        bench.request.options.isDebug = true;
        bench.sandbox.write("a.h", definingValue(1));
        bench.compiler.afterCompile = [&] { bench.sandbox.write("a.h", definingValue(2)); };
        QCOMPARE(built(bench), "miss 1");
        QCOMPARE(built(bench), "miss 2");
        bench.sandbox.write("a.h", definingValue(1));
        QCOMPARE(built(bench), "hit 1");
    }

    void neverMixesTwoVersionsOfAHeader() {
        Workbench bench("#include \"a.h\"\n" + markedSource("__global__ void typed(T x) {}"));
        bench.sandbox.write("a.h", definingValue(1) + "#define T int\n");
        std::promise<void> saved;
        const auto hasBeenSaved = saved.get_future();
        bench.compiler.afterCompile = [&] {
            if (bench.compiler.compiles == 1) {
                bench.sandbox.write("a.h", definingValue(2) + "#define T float\n");
                saved.set_value();
            }
        };
        bench.namingCompiler.beforeCompile = [&] { hasBeenSaved.wait(); };
        QCOMPARE(built(bench), "miss 2");
        QCOMPARE(signatureOf(bench.kernel("typed")), "typed(float x)");
        bench.sandbox.write("a.h", definingValue(1) + "#define T int\n");
        QCOMPARE(built(bench), "miss 1");
        QCOMPARE(signatureOf(bench.kernel("typed")), "typed(int x)");
    }

    void finishesWhileAHeaderKeepsChanging() {
        Workbench bench(markedSource("#include \"a.h\""));
        bench.sandbox.write("a.h", definingValue(1));
        std::mutex turn;
        int saves = 0;
        for (WatchedCompiler* compiler : {&bench.compiler, &bench.namingCompiler}) {
            compiler->beforeCompile = [&] {
                turn.lock();
                bench.sandbox.write("a.h", definingValue(1) + fmt::format("// {}\n", std::min(++saves, 100)));
            };
            compiler->afterCompile = [&] { turn.unlock(); };
        }
        const BuildResult result = bench.build();
        QCOMPARE(outcomeOf(result), "miss 1");
        KP_CONTAINS(join(result.missReasons, "; "), "not cached");
    }

    void compilesUnsavedHeaders() {
        Workbench bench(markedSource("#include \"a.h\"\n#include \"a.h\""));
        const auto header = [](int value) { return fmt::format("#pragma once\nenum {{ VALUE = {} }};\n", value); };
        bench.request.unsavedHeaders = {{bench.sandbox.folder() / "a.h", header(1)}};
        QCOMPARE(built(bench), "miss 1");
        bench.sandbox.write("a.h", header(2));
        QCOMPARE(built(bench), "hit 1");
        bench.request.unsavedHeaders.clear();
        QCOMPARE(built(bench), "miss 2");
        bench.sandbox.write("a.h", header(1));
        QCOMPARE(built(bench), "hit 1");
    }

    void followsPathsInFreeOptions() {
        Workbench bench(markedSource("#include <b.h>"));
        bench.request.options.extraOptions = {"-Iinclude", "--pre-include=a.h"};
        for (const int value : {1, 2}) {
            const std::string project = fmt::format("project{}/", value);
            bench.request.workingFolder = bench.sandbox.folder() / project;
            bench.sandbox.write(project + "include/a.h", "#define TENS 10\n");
            bench.sandbox.write(project + "include/b.h", fmt::format("#define VALUE TENS + {}\n", value));
            QCOMPARE(built(bench), fmt::format("miss 1{}", value));
        }
        bench.sandbox.write("project2/include/a.h", "#define TENS 20\n");
        QCOMPARE(built(bench), "miss 22");
    }

    void keysOnEverySetting() {
        Workbench bench(markedSource("template <int> __global__ void extra() {}"));
        BuildOptions& options = bench.request.options;
        options.defines = {{"VALUE", "1"}};
        const CompileRequest original = bench.request;
        QCOMPARE(built(bench), "miss 1");
        const std::vector<std::function<void()>> changes{
            [&] { bench.request.source += ' '; },
            [&] { bench.request.sourcePath.replace_filename("other.cu"); },
            [&] { bench.request.target = Target::parse("sm_80"); },
            [&] { bench.request.target = Target::parse("sm_90a"); },
            [&] { bench.request.target = Target::parse("compute_90"); },
            [&] { options.defines.push_back({"UNUSED"}); },
            [&] { options.includeFolders = {bench.sandbox.folder()}; },
            [&] { options.standard = CppStandard::Cpp20; },
            [&] { options.isDebug = true; },
            [&] { options.usesFastMath = true; },
            [&] { options.maxRegisters = 32; },
            [&] { options.extraOptions = {"--fmad=false"}; },
            [&] { options.instances = {"extra<1>"}; },
        };
        for (const auto& change : changes) {
            change();
            QCOMPARE(built(bench), "miss 1");
            bench.request = original;
        }
        QCOMPARE(built(bench), "hit 1");
        options.defines = {{"VALUE", "2"}};
        QCOMPARE(built(bench), "miss 2");
    }

    void returnsLogAndSignaturesOnAHit() {
        Workbench bench(markedSource("#define VALUE 1\n__global__ void warns(float scale) { int unused; }"));
        const BuildResult first = bench.build();
        QCOMPARE(built(bench), "hit 1");
        const BuildResult hit = bench.build();
        KP_CONTAINS(hit.log, "never referenced");
        QCOMPARE(hit.log, first.log);
        QVERIFY(hit.diagnostics.size() == 1 && hit.diagnostics == first.diagnostics);
        QCOMPARE(hit.build->id, first.build->id);
        QVERIFY(hit.build->cubin == first.build->cubin);
        QCOMPARE(signatureOf(bench.kernel("warns")), "warns(float scale)");
        QVERIFY(bench.kernel("mark").resources.value_or(KernelResources{}).registers > 0);
        QCOMPARE(bench.compiler.compiles + bench.namingCompiler.compiles, 2);
    }

    void neverKeepsABuildThatReadsTheClock() {
        Workbench bench(markedSource("#include \"a.h\""));
        for (const char* macro : {"__TIME__", "__DATE__"}) {
            bench.sandbox.write("a.h", fmt::format("#define VALUE (sizeof {} > 1)\n", macro));
            KP_CONTAINS(join(bench.build().missReasons, "; "), macro);
            QCOMPARE(built(bench), "miss 1");
        }
        bench.sandbox.write("a.h", "#define JOIN(a, b) a##b\n#define VALUE (JOIN(__TI, ME__)[2] == ':')\n");
        KP_CONTAINS(bench.build().whyNotStored, "__TIME__");
        QVERIFY(!fs::exists(bench.cacheRoot));
    }
};

KP_TEST(InvalidationTest)

} // namespace kp::test

#include "invalidation_test.moc"
