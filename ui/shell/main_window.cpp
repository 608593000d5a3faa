#include "ui/shell/main_window.h"

#include "ui/cache/cache_page.h"
#include "ui/editor/command_palette.h"
#include "ui/editor/editor_pane.h"
#include "ui/inspect/inspector_view.h"
#include "ui/kit/code/source_editor.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/banner.h"
#include "ui/learn/course_page.h"
#include "ui/learn/lesson_pane.h"
#include "ui/learn/manual_window.h"
#include "ui/learn/start/start_page.h"
#include "ui/model/examples.h"
#include "ui/model/workspace/settings.h"
#include "ui/playground/page_export.h"
#include "ui/playground/playground_page.h"
#include "ui/shell/compiler_offer.h"
#include "ui/shell/status_bar.h"
#include "ui/shell/workspace_notices.h"

#include <QBoxLayout>
#include <QCloseEvent>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QScreen>
#include <QSplitter>
#include <QStackedWidget>

namespace kp::ui {
namespace {

std::optional<fs::path> droppedFile(const QMimeData& dropped) {
    const QUrl url = dropped.urls().value(0);
    return url.isLocalFile() ? std::optional(toPath(url.toLocalFile())) : std::nullopt;
}

/// For a projector: the whole screen, larger text, and no `chrome`.
void connectPresentation(QMainWindow& window, const Actions& actions, EditorPane& editor,
                         const QList<QWidget*>& chrome) {
    struct Usual {
        Qt::WindowStates state;
        int zoom = 0;
        bool showsAssembly = false;
    };
    QObject::connect(actions.present, &QAction::toggled, &window, [&, chrome, usual = Usual()](bool isActive) mutable {
        if (isActive)
            usual = {window.windowState(), editor.zoom(), actions.showPtx->isChecked()};
        // The most that the controls' heights allow. The code, which is what the back row must read, grows further.
        setTextScale(isActive ? 1.25 : 1);
        editor.setZoom(usual.zoom + (isActive ? 2 : 0));
        actions.showPtx->setChecked(!isActive && usual.showsAssembly);
        for (QWidget* each : chrome)
            each->setHidden(isActive);
        window.setWindowState(isActive ? Qt::WindowFullScreen : usual.state);
    });
}

} // namespace

MainWindow::MainWindow(Environment environment, SettingsStore& settings, const fs::path& recoveryFolder)
    : m_settings(settings), m_machine(std::move(environment), settings.values().device), m_workspace(settings),
      m_session(m_workspace, m_machine), m_predictor(m_workspace, m_session, m_machine),
      m_live(m_workspace, m_machine, m_session), m_program(m_workspace, m_machine, settings),
      m_liveProgram(m_workspace, m_machine, m_live, m_program),
      m_debugging(m_workspace, m_session, m_program, m_machine), m_tutor(m_workspace, m_session, m_machine),
      m_diskWatch(m_workspace), m_recovery(m_workspace, recoveryFolder), m_actions(*menuBar()),
      m_messages(new Banner(tr("File message"))), m_lostWork(new Banner(tr("Recovery"))),
      m_linkState(new Banner(tr("Remote link"))), m_files(m_workspace, *m_messages, this), m_pages(new QStackedWidget),
      m_start(new StartPage(settings, m_machine)),
      m_playground(
          new PlaygroundPage(m_workspace, m_session, m_live, m_program, m_debugging, m_machine, settings, m_actions)),
      m_status(new StatusBar(m_workspace, m_session, m_live, m_program, m_machine)),
      m_runCommands(m_actions, m_workspace, m_session, m_live, m_program, m_liveProgram, m_debugging, settings),
      m_lessonCommands(m_actions, m_tutor, m_workspace, m_files, m_playground->editor(), *m_messages),
      m_remotes(m_machine, *m_linkState) {
    setWindowIcon(themedIcon("logo", Tone::Accent));
    setAcceptDrops(true);
    layOut();
    connectFileActions();
    connectViewActions();
    connectHelp();
    connectSession();
    connectRecovery();
    restoreLayout();
    setMode(Mode::Start);
}

MainWindow::~MainWindow() {
    // The pages refer to the models, which as members would otherwise end first.
    m_playground->editor().disconnect(this);
    delete takeCentralWidget();
}

void MainWindow::setMode(Mode mode) {
    if (mode == Mode::Playground && !m_workspace.isOpen())
        return m_workspace.openUntitled(); // Which comes back here.

    if (mode == Mode::Playground && !m_playground->isAncestorOf(m_banners))
        m_playground->addBanner(m_banners);
    else if (mode != Mode::Playground && m_pageColumn->indexOf(m_banners) < 0)
        m_pageColumn->insertWidget(0, m_banners);
    m_banners->show();
    m_pages->setCurrentWidget(pageFor(mode));
    m_actions.modes.at(static_cast<std::size_t>(mode))->setChecked(true);
    for (QAction* action : m_actions.playgroundActions())
        action->setEnabled(mode == Mode::Playground);
    if (mode == Mode::Playground)
        m_playground->editor().focusEditor();
    else
        m_pages->currentWidget()->setFocus();
    showEditorState();
    showTitle();
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (!m_files.mayDiscardWorkspace())
        return event->ignore();
    m_runCommands.stop();
    m_recovery.finish();
    m_actions.present->setChecked(false);
    rememberLayout();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (droppedFile(*event->mimeData())) {
        event->setDropAction(Qt::CopyAction);
        event->accept();
    }
}

void MainWindow::dropEvent(QDropEvent* event) {
    // Later, because opening may ask a question, and the program that the file came from waits until this returns.
    if (const auto file = droppedFile(*event->mimeData()))
        QTimer::singleShot(0, this, [this, file] { open(*file); });
}

void MainWindow::layOut() {
    m_pages->addWidget(m_start);
    m_pages->addWidget(m_playground);
    m_playground->addSidePane(new LessonPane(m_tutor, m_actions));
    m_banners = new QWidget;
    QBoxLayout* banners = makeColumn(m_banners);
    banners->addWidget(m_lostWork);
    banners->addWidget(m_messages);
    banners->addWidget(m_linkState);
    if (!m_machine.environment().toolkit.found) {
        auto* offer = new CompilerOffer;
        banners->addWidget(offer);
        connect(offer, &CompilerOffer::restartWanted, this, [this] { m_wantsRestart = close(); });
    }
    m_pageColumn = makeColumn(nullptr);
    m_pageColumn->addWidget(m_pages, 1);
    QBoxLayout* row = makeRow(nullptr);
    auto* rail = new ModeRail(m_actions);
    connectPresentation(*this, m_actions, m_playground->editor(), {rail, m_status});
    row->addWidget(rail);
    row->addLayout(m_pageColumn, 1);

    auto* central = new Surface(Layer::Chrome, Qt::TopEdge);
    QBoxLayout* column = makeColumn(central, 0, {0, 1, 0, 0});
    column->addLayout(row, 1);
    column->addWidget(m_status);
    setCentralWidget(central);
}

QWidget* MainWindow::pageFor(Mode mode) {
    if (mode == Mode::Cache && m_cache == nullptr) {
        m_pages->addWidget(m_cache = new CachePage(m_machine, m_settings));
        connectInspector(m_cache->inspector());
    }
    if (mode == Mode::Binary && m_binary == nullptr) {
        m_pages->addWidget(m_binary = new InspectorView(m_machine));
        m_binary->setAccessibleName(tr("Binary inspector"));
        connectInspector(m_binary);
    }
    if (mode == Mode::Learn && m_course == nullptr) {
        m_pages->addWidget(m_course = new CoursePage(m_tutor));
        connect(m_course, &CoursePage::lessonChosen, &m_lessonCommands, &LessonCommands::open);
    }
    return std::array<QWidget*, 5>{m_start, m_playground, m_cache, m_course, m_binary}.at(
        static_cast<std::size_t>(mode));
}

void MainWindow::connectInspector(InspectorView* inspector) {
    // The copy keeps the entry while a question is open, under which the cache may refresh.
    connect(inspector, &InspectorView::openRequested, this,
            [this](const std::shared_ptr<const Inspection>& entry) { m_files.openEntry(*std::shared_ptr(entry)); });
    connect(inspector, &InspectorView::launchRequested, this, [this](const fs::path& binary) {
        if (!m_workspace.isBinary() || m_workspace.project().sourcePath != binary)
            return static_cast<void>(m_files.openInPlayground(binary));
        setMode(Mode::Playground);
        m_session.compile();
    });
}

void MainWindow::showBinary(const fs::path& file) {
    m_binaryFile = file;
    m_actions.modes.back()->setVisible(true);
    setMode(Mode::Binary);
    m_binary->showFile(file);
    if (regularFileStatus(file))
        m_settings.addRecentFile(file);
}

void MainWindow::connectFileActions() {
    const auto onCurrent = [this](bool (FileCommands::*command)(Document&)) {
        return [this, command] {
            if (Document* document = m_playground->editor().current())
                (m_files.*command)(*document);
        };
    };
    connect(m_actions.newKernel, &QAction::triggered, &m_files, &FileCommands::newKernel);
    connect(m_actions.open, &QAction::triggered, &m_files, &FileCommands::chooseAndOpen);
    connect(m_actions.save, &QAction::triggered, &m_files, &FileCommands::save);
    connect(m_actions.saveFileAs, &QAction::triggered, this, onCurrent(&FileCommands::saveAs));
    connect(m_actions.saveProjectAs, &QAction::triggered, &m_files, &FileCommands::saveProjectAs);
    connect(m_actions.closeHeader, &QAction::triggered, this, onCurrent(&FileCommands::closeHeader));
    connect(m_actions.resetExample, &QAction::triggered, &m_files, &FileCommands::resetExample);
    connect(m_actions.exportRun, &QAction::triggered, this,
            [this] { exportLastRun(m_session, m_machine, *m_messages); });
    connect(m_actions.quit, &QAction::triggered, this, &QWidget::close);
    connect(m_actions.recentFiles, &QMenu::aboutToShow, this, &MainWindow::listRecentFiles);
    connect(m_start, &StartPage::newRequested, &m_files, &FileCommands::newKernel);
    connect(m_start, &StartPage::openRequested, &m_files, &FileCommands::chooseAndOpen);
    connect(m_start, &StartPage::courseRequested, this, [this] { setMode(Mode::Learn); });
    connect(m_start, &StartPage::fileChosen, &m_files, &FileCommands::open);
    connect(m_start, &StartPage::exampleChosen, &m_files, &FileCommands::openExample);
    connect(&m_playground->editor(), &EditorPane::closeRequested, this,
            [this](Document* header) { m_files.closeHeader(*header); });
    connect(&m_files, &FileCommands::binaryOpened, this, &MainWindow::showBinary);
    connect(&m_workspace, &Workspace::stateChanged, this, &MainWindow::showTitle);
}

void MainWindow::connectViewActions() {
    for (const Mode mode : {Mode::Start, Mode::Playground, Mode::Cache, Mode::Learn, Mode::Binary})
        connect(m_actions.modes.at(static_cast<std::size_t>(mode)), &QAction::triggered, this,
                [this, mode] { setMode(mode); });
    for (const auto& named : enumNames(ThemeChoice{})) {
        const ThemeChoice choice = named.first;
        QAction* action = m_actions.themes.at(static_cast<std::size_t>(choice));
        action->setChecked(choice == m_settings.values().theme);
        connect(action, &QAction::triggered, this, [this, choice] {
            applyTheme(choice);
            m_settings.update([choice](Settings& settings) { settings.theme = choice; });
        });
    }
    auto* palette = new CommandPalette(*this, m_playground->editor());
    connect(m_actions.palette, &QAction::triggered, palette, &CommandPalette::open);
    connect(m_actions.goToLine, &QAction::triggered, palette, &CommandPalette::openForLine);
    connect(&m_playground->editor(), &EditorPane::cursorMoved, this, &MainWindow::showEditorState);
}

void MainWindow::connectHelp() {
    const auto showManual = [this](const char* page) {
        if (m_manual == nullptr)
            m_manual = new ManualWindow(this);
        m_manual->showPage(QUrl(page));
    };
    connect(m_actions.manual, &QAction::triggered, this, [this, showManual] {
        const QWidget* page = m_pages->currentWidget();
        if (page == m_course || (page == m_playground && m_tutor.lesson()))
            showManual("guide/teaching.md");
        else if (page == m_playground && m_debugging.isActive())
            showManual("guide/debugging.md");

        else if (page == m_playground && m_workspace.runsProgram())
            showManual("guide/programs.md");
        else
            showManual(page == m_cache ? "reference/cache-mode.md"
                                       : (page == m_binary ? "guide/binaries.md" : "reference/window.md"));
    });
    connect(m_actions.listKeys, &QAction::triggered, this, [showManual] { showManual("reference/window.md#keys"); });
    connect(m_actions.about, &QAction::triggered, this, [this] {
        QMessageBox::about(
            this, tr("About Kernelpad"),
            tr("Kernelpad %1, with Qt %2.\n\nA playground for CUDA kernels, and an inspector for kernel caches.")
                .arg(KERNELPAD_VERSION, qVersion()));
    });
}

void MainWindow::connectSession() {
    connect(m_actions.manageRemotes, &QAction::triggered, &m_remotes, &RemoteLinks::showDialog);
    auto* notices = new WorkspaceNotices(m_workspace);
    m_playground->addBanner(notices);
    connect(notices, &WorkspaceNotices::optionsSettled, &m_runCommands, &RunCommands::compile);
    connect(notices, &WorkspaceNotices::failed, this,
            [this](const QString& message) { m_messages->present(Tone::Danger, message); });
    connect(&m_session, &Session::consentNeeded, notices, &WorkspaceNotices::remind);
    connect(&m_machine, &Machine::deviceSelected, this, [this](const std::string& choice) {
        m_settings.update([&](Settings& settings) { settings.device = choice; });
    });
    const auto followGpuModel = [this] { m_machine.setGpuModel(m_settings.values().gpuModel); };
    connect(&m_settings, &SettingsStore::changed, this, followGpuModel);
    followGpuModel();
    connect(&m_program, &ProgramSession::recorded, this, &MainWindow::openLaunch);
    connect(&m_files, &FileCommands::saved, &m_live, &LiveMode::storeBuild);
    connect(&m_workspace, &Workspace::opened, this, [this] { setMode(Mode::Playground); });
}

void MainWindow::openLaunch(const fs::path& project, const ProgramLaunch& launch, bool isSame) {
    QString message = tr("This is launch %1 of %2, with the program's own grid, arguments and memory.")
                          .arg(QString::number(launch.number), m_workspace.source().name());
    if (!isSame)
        message += tr(" It differs from the one that you picked, because the program ran differently this time.");
    m_debugging.followRecording(m_files.openLaunch(project, isSame ? Tone::Info : Tone::Warning, message));
}

void MainWindow::connectRecovery() {
    const auto moveOn = [this] {
        m_recovery.dropLostWork();
        m_recovery.seekLostWork();
    };
    connect(&m_recovery, &Recovery::found, this, [this, moveOn](const Snapshot& work) {
        const auto restore = [this, moveOn, work] { m_files.restore(work) ? moveOn() : m_lostWork->show(); };
        m_lostWork->present(Tone::Info,
                            tr("Kernelpad ended with unsaved work on %1.").arg(pathText(work.mainFile.filename())),
                            {{tr("Restore"), restore}, {tr("Discard"), moveOn}});
    });
    connect(&m_recovery, &Recovery::failed, this,
            [this](const QString& message) { m_messages->present(Tone::Warning, message); });
    m_recovery.seekLostWork();
}

void MainWindow::listRecentFiles() {
    QMenu& menu = *m_actions.recentFiles;
    menu.clear();
    for (const fs::path& file : m_settings.values().recentFiles)
        menu.addAction(withoutMnemonics(shortPathText(file)), this, [this, file] { open(file); });
    if (menu.isEmpty())
        menu.addAction(tr("None yet"))->setEnabled(false);
}

void MainWindow::showTitle() {
    const QString name = m_pages->currentWidget() == m_binary
                             ? pathText(m_binaryFile.filename())
                             : pathText(m_workspace.mainFile().filename()) + (m_workspace.isModified() ? " •" : "");
    setWindowTitle(name.isEmpty() ? "Kernelpad" : tr("%1 – Kernelpad").arg(name));
    m_actions.resetExample->setEnabled(exampleOwning(m_workspace.mainFile()) != nullptr);
}

void MainWindow::showEditorState() {
    const Document* document = m_pages->currentWidget() == m_playground ? m_playground->editor().current() : nullptr;
    if (document == nullptr)
        return m_status->showEditorState({});
    int line = 0;
    int column = 0;
    document->editor()->getCursorPosition(&line, &column);
    QString text = tr("Line %1, column %2").arg(line + 1).arg(column + 1);
    if (const Encoding encoding = document->format().encoding; encoding != Encoding::Utf8)
        text += ", " + toQt(nameOf(encoding));
    m_status->showEditorState(text);
}

void MainWindow::restoreLayout() {
    auto stored = m_settings.values().layout;
    if (!restoreGeometry(stored["window"])) {
        const QSize roomy(1440, 880);
        const QSize room = screen()->availableSize() * 0.95;
        resize(roomy.boundedTo(room));
        if (size() != roomy)
            setWindowState(Qt::WindowMaximized);
    }
    for (QSplitter* splitter : m_playground->findChildren<QSplitter*>(QRegularExpression(".")))
        splitter->restoreState(stored[splitter->objectName().toStdString()]);
    m_actions.showPtx->setChecked(m_settings.values().showsAssembly);
    m_playground->editor().setZoom(m_settings.values().zoom);
}

void MainWindow::rememberLayout() {
    m_playground->returnToUsualLayout();
    m_settings.update([this](Settings& settings) {
        settings.zoom = m_playground->editor().zoom();
        if (!m_tutor.lesson()) // A lesson hides it only for itself.
            settings.showsAssembly = m_actions.showPtx->isChecked();
        settings.layout["window"] = saveGeometry();
        if (!m_workspace.isOpen()) // The Playground was never laid out.
            return;
        for (const QSplitter* splitter : m_playground->findChildren<QSplitter*>(QRegularExpression("."))) {
            if (!splitter->widget(0)->isHidden())
                settings.layout[splitter->objectName().toStdString()] = splitter->saveState();
        }
    });
}

} // namespace kp::ui
