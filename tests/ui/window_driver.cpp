#include "tests/ui/window_driver.h"

#include "core/base/text.h"
#include "ui/kit/code/source_editor.h"
#include "ui/kit/widgets/banner.h"

#include <QAbstractButton>
#include <QAbstractItemModelTester>
#include <QAbstractItemView>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QTabBar>

namespace kp::test {

void prepareWidgets(ui::ThemeChoice theme) {
    static QtMessageHandler next = nullptr;
    const QtMessageHandler filter = [](QtMsgType type, const QMessageLogContext& context, const QString& message) {
        if (!message.startsWith("This plugin does not support"))
            next(type, context, message);
    };
    if (const QtMessageHandler former = qInstallMessageHandler(filter); former != filter)
        next = former;
    ui::applyTheme(theme);
}

void typeOver(QWidget& field, const QString& text) {
    field.setFocus();
    QTest::keySequence(&field, QKeySequence::SelectAll);
    QTest::keyClick(&field, Qt::Key_Backspace);
    QTest::keyClicks(&field, text);
}

void press(const QWidget& root, const QString& text) {
    for (QAbstractButton* button : root.findChildren<QAbstractButton*>()) {
        if (button->isVisible() && (button->accessibleName() == text || button->text().remove('&').trimmed() == text))
            return button->click();
    }
    QFAIL(qPrintable("There is no button " + text));
}

std::string visibleText(const QWidget& root) {
    QCoreApplication::processEvents();
    QStringList texts;
    for (const QLabel* label : root.findChildren<QLabel*>()) {
        if (label->isVisible())
            texts << label->text();
    }
    return texts.join('\n').toStdString();
}

std::string cellText(const QWidget& root, const QString& view, int row, int column) {
    return named<QAbstractItemView>(root, view).model()->index(row, column).data().toString().toStdString();
}

QString annotationOf(const ui::SourceEditor& editor, int line) {
    const auto send = [&](char* text) {
        return editor.SendScintilla(QsciScintilla::SCI_ANNOTATIONGETTEXT, static_cast<unsigned long>(line),
                                    static_cast<void*>(text));
    };
    QByteArray text(send(nullptr), '\0');
    send(text.data());
    return QString::fromUtf8(text);
}

void choose(QComboBox& chooser, const QString& text) {
    chooser.setCurrentText(text);
    QCOMPARE(chooser.currentText(), text);
    Q_EMIT chooser.activated(chooser.currentIndex());
}

void clickCell(const QWidget& root, const QString& view, int row, int column) {
    auto& items = named<QAbstractItemView>(root, view);
    const QModelIndex cell = items.model()->index(row, column);
    QTRY_VERIFY(items.isVisible() && !items.visualRect(cell).isEmpty());
    items.scrollTo(cell);
    QTest::mouseClick(items.viewport(), Qt::LeftButton, {}, items.visualRect(cell).center());
}

std::optional<Environment> withFakeGpus(const Sandbox& sandbox) {
    const fs::path folder = kpadPath().parent_path().parent_path() / "fake_driver";
    if (!fs::exists(folder / "libcuda.so.1"))
        return std::nullopt;
    Environment environment = sandbox.environment();
    environment.workerCommand.insert(environment.workerCommand.begin(), {"env", "LD_LIBRARY_PATH=" + folder.string()});
    return environment;
}

void answerDialogs(QStringList answers) {
    if (answers.isEmpty())
        return;
    QTimer::singleShot(10, qApp, [answers]() mutable {
        QWidget* dialog = QApplication::activeModalWidget();
        if (auto* files = qobject_cast<QFileDialog*>(dialog)) {
            files->findChild<QLineEdit*>("fileNameEdit")->setText(answers.takeFirst());
            QMetaObject::invokeMethod(files, "accept", Qt::QueuedConnection);
        } else if (dialog != nullptr) {
            press(*dialog, answers.takeFirst());
            dialog->close();
        }
        answerDialogs(answers);
    });
}

WindowDriver::WindowDriver(const Sandbox& sandbox) : WindowDriver(sandbox, sandbox.environment()) {}

WindowDriver::WindowDriver(const Sandbox& sandbox, Environment environment)
    : m_settings(sandbox.folder() / "settings.json") {
    prepareWidgets(m_settings.values().theme);
    m_window = std::make_unique<ui::MainWindow>(std::move(environment), m_settings, sandbox.folder() / "recovery");
    m_window->showNormal();
    m_window->resize(1366, 768);
    m_window->activateWindow();
    QVERIFY(QTest::qWaitForWindowActive(m_window.get()));
    for (const char* view :
         {"Diagnostics", "Findings", "Kernels", "Profile by line", "Launches and copies", "Written files"})
        new QAbstractItemModelTester(widget<QAbstractItemView>(view).model(), m_window.get());
}

void WindowDriver::open(const fs::path& file) {
    QVERIFY2(m_window->open(file), banner("File message").c_str());
    waitUntilIdle();
}

void WindowDriver::openKernelOf(const fs::path& source) {
    const fs::path project = fs::path(source).replace_extension(".kpad");
    writeFileAtomically(project, asBytes(fmt::format("format = 1\nsource = \"{}\"\n", source.filename().string())));
    open(project);
}

void WindowDriver::keys(const QString& sequence) {
    keysWithoutWaiting(sequence);
    waitUntilIdle();
}

void WindowDriver::waitUntilIdle() {
    const auto isIdle = [this] {
        return session().activity() == ui::Activity::Idle &&
               (program().activity() == ui::ProgramActivity::Idle || program().isBuildAlone());
    };
    QVERIFY(QTest::qWaitFor(isIdle, patienceMilliseconds));
}

void WindowDriver::waitUntilSettled() {
    const auto isSettled = [this] {
        return session().activity() == ui::Activity::Idle && m_window->live().isSettled() &&
               !(session().lastRun() && session().lastRun()->awaitsPrediction()) &&
               program().activity() == ui::ProgramActivity::Idle && m_window->liveProgram().isSettled();
    };
    QVERIFY(QTest::qWaitFor(isSettled, patienceMilliseconds));
}

void WindowDriver::keysWithoutWaiting(const QString& sequence) {
    m_window->activateWindow();
    QVERIFY(QTest::qWaitForWindowActive(m_window.get()));
    QTest::keySequence(m_window->windowHandle(), QKeySequence(sequence));
}

void WindowDriver::edit(std::string_view from, std::string_view to) {
    const auto start = editor().contents().find(from);
    QVERIFY(start != std::string_view::npos);
    editor().SendScintilla(QsciScintillaBase::SCI_SETSEL, start, static_cast<long>(start + from.size()));
    editor().replaceSelectedText(QString::fromStdString(std::string(to)));
}

void WindowDriver::pick(const QString& entry) {
    for (QAction* action : m_window->findChildren<QAction*>()) {
        if (action->text().remove('&') == entry)
            return action->trigger();
    }
    QFAIL(qPrintable("There is no menu entry " + entry));
}

void WindowDriver::fill(const QString& field, const QString& text) {
    typeOver(widget(field), text);
}

std::string WindowDriver::banner(const QString& name) {
    return widget<ui::Banner>(name).message().toStdString();
}

std::string WindowDriver::reading(const QString& name) {
    return widget<QLabel>(name).accessibleDescription().toStdString();
}

std::string WindowDriver::textOf(const QString& view) {
    return std::string(widget<ui::CodeView>(view).contents());
}

std::string WindowDriver::currentResultTab() {
    const QTabBar& tabs = widget<QTabBar>("Results");
    return tabs.tabText(tabs.currentIndex()).toStdString();
}

int firstValue(WindowDriver& user) {
    return loadRaw<int>(user.session().lastRun().value().firstPages.at(0).data());
}

} // namespace kp::test
