#include "core/project/project_file.h"
#include "tests/ui/inspect/inspector_driver.h"
#include "ui/inspect/include_tree.h"
#include "ui/kit/code/assembly_lexer.h"
#include "ui/kit/code/source_editor.h"

#include <QAbstractItemModelTester>
#include <QLabel>
#include <QPushButton>
#include <QTableView>
#include <QTreeWidget>

using namespace kp;
using namespace kp::test;

namespace {

constexpr std::string_view tiledSource = "#include \"size.h\"\n"
                                         "__global__ void fill(float* out) {\n"
                                         "    __shared__ float tile[SIZE];\n"
                                         "    tile[threadIdx.x] = VALUE;\n"
                                         "    __syncthreads();\n"
                                         "    out[threadIdx.x] = tile[SIZE - 1 - threadIdx.x];\n"
                                         "}\n";

std::string compileTiled(InspectorDriver& user, const Sandbox& sandbox, std::vector<std::string> options = {}) {
    sandbox.write("size.h", "#include \"inner.h\"\n");
    sandbox.write("inner.h", "#include <cuda_fp16.h>\n#define SIZE 64\n");
    Project project = Project::forSource(sandbox.write("k.cu", tiledSource));
    project.build.defines = {Define::parse("VALUE=3")};
    project.build.extraOptions = std::move(options);
    project.targets = {Target::parse("sm_80")};
    saveProject(project, sandbox.folder() / "k.kpad");
    user.open(sandbox.folder() / "k.kpad");
    if (!project.build.extraOptions.empty())
        press(user.widget("Consent"), "Allow");
    user.waitUntilIdle();
    return user.session().build() ? user.session().build()->id : "";
}

void openInPlayground(InspectorDriver& user, const QStringList& answers = {}) {
    answerDialogs(answers);
    press(user.inspector(), "Open in Playground");
    QCoreApplication::processEvents();
    user.waitUntilIdle();
}

} // namespace

class InspectorTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void showsWhatWentIntoAnEntryAndWhatHasChangedSince() {
        const Sandbox sandbox;
        InspectorDriver user(sandbox);
        const std::string id = compileTiled(user, sandbox);
        sandbox.write("inner.h", "#define SIZE 32\n");
        user.inspect(user.item(id));
        for (const char* part : {"fill", "Kernelpad", "sm_80", "Stale", "inner.h", "float* out", "256 B", "VALUE=3"})
            KP_CONTAINS(visibleText(user.inspector()), part);

        user.showTab("Includes");
        const QTreeWidgetItem* inner = user.widget<QTreeWidget>("Include tree").topLevelItem(0)->child(0)->child(0);
        QCOMPARE(inner->text(0), "inner.h");
        QVERIFY(inner->data(0, Qt::AccessibleDescriptionRole).toString().startsWith("changed"));
        QVERIFY(!inner->parent()->data(0, Qt::AccessibleDescriptionRole).toString().startsWith("changed"));
        QCOMPARE(inner->child(0)->text(0), "cuda_fp16.h");
        QVERIFY(inner->isExpanded() && !inner->child(0)->isExpanded());

        user.showTab("Source");
        QCOMPARE(user.textOf("Inspected source"), std::string(tiledSource));
        user.showTab("PTX");
        KP_CONTAINS(user.textOf("Inspected PTX"), ".entry");
        user.widget("Inspected PTX").setFocus();
        user.keys("Ctrl+F");
        QTest::keyClicks(QApplication::focusWidget(), "bar.sync");
        QCOMPARE(user.widget<ui::CodeView>("Inspected PTX").selectedText(), "bar.sync");
        user.showTab("Sections");
        const QAbstractItemModelTester tester(user.widget<QTableView>("Sections").model());
        QVERIFY(!cellText(user.window(), "Sections", 0, 0).empty());
    }

    void foldsTheToolkitsHeadersUnlessOneHasChanged() {
        std::vector<IncludedFile> files{
            {"/work/k.cu", 0},   {"/cuda/cub.cuh", 1, true}, {"/cuda/block.cuh", 2, true}, {"/cuda/warp.cuh", 3, true},
            {"/work/mine.h", 1}, {"/cuda/fp16.h", 2, true},  {"/cuda/types.h", 3, true}};
        ui::IncludeTree tree;
        const auto unfolded = [&] {
            tree.display(files);
            QStringList names;
            for (const QTreeWidgetItem* item = tree.topLevelItem(0); item != nullptr; item = tree.itemBelow(item))
                names << item->text(0);
            return names.join(' ');
        };
        QCOMPARE(unfolded(), "k.cu cub.cuh mine.h fp16.h");
        files[3].hasChanged = true;
        QCOMPARE(unfolded(), "k.cu cub.cuh block.cuh warp.cuh mine.h fp16.h");
        files[3].hasChanged = false;
        files[6].isToolkits = false; // The user's own header may shadow one that the toolkit includes.
        QCOMPARE(unfolded(), "k.cu cub.cuh mine.h fp16.h types.h");
    }

    void disassemblesOnlyWhenAskedTo() {
        const Sandbox sandbox;
        Environment environment = sandbox.environment();
        if (environment.toolkit.disassemblers.empty())
            QSKIP("This test needs nvdisasm.");
        const fs::path trace = sandbox.folder() / "ran";
        const fs::path wrapper =
            sandbox.write("nvdisasm", fmt::format("#!/bin/sh\n: >'{}'\nexec '{}' \"$@\"\n", trace.string(),
                                                  environment.toolkit.disassemblers.front().string()));
        fs::permissions(wrapper, fs::perms::owner_all);
        environment.toolkit.disassemblers = {wrapper};
        InspectorDriver user(sandbox, environment);
        user.inspect(user.item(user.compile(sandbox.write("k.cu", saxpySource))));
        user.showTab("PTX");
        QVERIFY(!fs::exists(trace));
        user.showTab("SASS");
        QTRY_VERIFY_WITH_TIMEOUT(contains(user.textOf("Inspected SASS"), "FFMA"), patienceMilliseconds);
        QVERIFY(fs::exists(trace));
    }

    void saysHowToGetADisassembler() {
        const Sandbox sandbox;
        Environment environment = sandbox.environment();
        environment.toolkit.disassemblers.clear();
        InspectorDriver user(sandbox, environment);
        user.inspect(user.item(user.compile(sandbox.write("k.cu", saxpySource))));
        user.showTab("SASS");
        QTRY_VERIFY(contains(visibleText(user.inspector()), "kpad doctor --install"));
    }

    void aDamagedEntryHasItsReasonAndNothingToDo() {
        const Sandbox sandbox;
        InspectorDriver user(sandbox);
        const std::string id = user.compile(sandbox.write("k.cu", saxpySource));
        user.inspect(user.item(id));
        user.showTab("PTX");
        fs::resize_file(user.item(id).path(), 20);
        const CacheItem damaged = user.item(id);
        user.inspect(damaged);
        QCOMPARE(user.tabs(), "Overview");
        KP_CONTAINS(visibleText(user.inspector()), "Damaged\n");
        KP_CONTAINS(visibleText(user.inspector()), damaged.problem);
        for (const QPushButton* button : user.inspector().findChildren<QPushButton*>())
            QVERIFY2(!button->isVisible(), qPrintable(button->text()));

        user.inspector().clear();
        fs::remove(damaged.path());
        user.inspect(damaged);
        KP_CONTAINS(visibleText(user.inspector()), "no longer there");
    }

    void onlyTheLastRequestIsAnswered() {
        const Sandbox sandbox;
        InspectorDriver user(sandbox);
        const CacheItem first = user.item(user.compile(sandbox.write("a.cu", "__global__ void first() {}")));
        const CacheItem second = user.item(user.compile(sandbox.write("b.cu", "__global__ void second() {}")));
        user.inspector().showComparison(first, second);
        user.inspector().showItem(first);
        user.inspect(second);
        QCOMPARE(user.reading("Inspected item"), "second");

        user.inspector().showItem(first);
        user.inspector().clear();
        QTest::qWait(300);
        KP_CONTAINS(visibleText(user.inspector()), "No entry chosen");
    }

    void exportsTheCubinAndThePtx() {
        const Sandbox sandbox;
        InspectorDriver user(sandbox);
        user.inspect(user.item(user.compile(sandbox.write("k.cu", saxpySource))));
        for (const char* format : {"CUBIN", "PTX"}) {
            press(user.inspector(), "Export");
            answerDialogs({QString::fromStdString(sandbox.folder() / "out")});
            user.pickFromPopup(QString("Export %1…").arg(format));
        }
        QCOMPARE(sandbox.read("out.cubin"), std::string(asText(user.session().build()->cubin)));
        QCOMPARE(sandbox.read("out.ptx"), user.session().build()->ptx);
        KP_CONTAINS(user.banner("Inspector message"), "out.ptx");
    }

    void anEntryOpensWithItsSettingsAndIsAHit() {
        const Sandbox sandbox;
        InspectorDriver user(sandbox);
        const std::string id = compileTiled(user, sandbox);
        user.open(sandbox.write("other.cu", saxpySource));
        user.edit("saxpy", "unsaved");
        user.inspect(user.item(id));
        openInPlayground(user, {"Cancel"});
        KP_CONTAINS(user.editor().contents(), "unsaved");

        openInPlayground(user, {"Discard"});
        QVERIFY(user.editor().isVisible());
        QCOMPARE(user.session().build()->id, id);
        KP_CONTAINS(user.reading("Cache use"), "Cache hit");
        QVERIFY(!user.workspace().source().isUntitled() && !user.workspace().isModified());
    }

    void aChangedFileIsNeverOverwrittenByTheSourceAsCompiled() {
        const Sandbox sandbox;
        InspectorDriver user(sandbox);
        const std::string id = user.compile(sandbox.write("k.cu", saxpySource));
        user.open(sandbox.write("other.cu", "// nothing"));
        const fs::path file = sandbox.write("k.cu", "// later work");
        user.inspect(user.item(id));
        openInPlayground(user, {"Open the File"});
        QCOMPARE(std::string(user.editor().contents()), "// later work");

        openInPlayground(user, {"Open as Compiled"});
        QCOMPARE(user.session().build()->id, id);
        answerDialogs({QString::fromStdString(sandbox.folder() / "old.cu")});
        user.keys("Ctrl+S");
        QCOMPARE(sandbox.read("old.cu"), std::string(saxpySource));
        QCOMPARE(sandbox.read("k.cu"), "// later work");

        fs::remove(file);
        openInPlayground(user, {"Discard"}); // The copy has the entry's settings, and no project to keep them.
        QCOMPARE(std::string(user.editor().contents()), std::string(saxpySource));
        KP_CONTAINS(user.banner("File message"), "is gone");
        QVERIFY(!fs::exists(file));
    }

    void anEntrysRiskyOptionsNeedConsent() {
        const Sandbox sandbox;
        InspectorDriver user(sandbox);
        user.inspect(
            user.item(compileTiled(user, sandbox, {"--pre-include=" + sandbox.write("first.h", "").string()})));
        openInPlayground(user);
        KP_CONTAINS(user.banner("Consent"), "--pre-include");
        QVERIFY(!user.session().lastCompile());
    }

    void everyReasonForAMissIsInTheToolTip() {
        const Sandbox sandbox;
        InspectorDriver user(sandbox);
        user.open(sandbox.write("k.cu", saxpySource));
        for (const int value : {1, 2}) {
            user.workspace().editProject([value](Project& project) {
                project.build.defines.clear();
                for (const char* name : {"A", "B", "C", "<b>D"})
                    project.build.defines.push_back(
                        {std::string(name).substr(std::strlen(name) - 1), fmt::format("{}{}", name, value)});
            });
            user.keys("Ctrl+B");
        }
        const auto& label = user.widget<QLabel>("Reason for the miss");
        KP_CONTAINS(label.text().toStdString(), "4 reasons: A A1 → A2");
        KP_CONTAINS(label.toolTip().toStdString(), "D &lt;b&gt;D1 → &lt;b&gt;D2");
    }

    void assemblyIsColouredByThePlaceOfEachWord() {
        const auto styled = [](std::string_view line) {
            std::string styles;
            ui::AssemblyLexer::styleLine(line, styles);
            std::transform(styles.begin(), styles.end(), styles.begin(), [](char style) {
                return std::string_view("-cdomrnsl ").at(static_cast<std::size_t>(style));
            });
            return styles;
        };
        QCOMPARE(styled("@%p1 ld.u32 %r1, [a+4]; // x"), " rrr oommmm rrr   - n   cccc");
        QCOMPARE(styled("@!P0 LDG.E R0, UR4, RED"), "  rr ooomm rr  rrr  ---");
        QCOMPARE(styled(".file 1 \"a//b"), "ddddd n sssss");
        QCOMPARE(styled("$L1:"), "lll ");
    }
};

KP_TEST(InspectorTest)
#include "inspector_test.moc"
