#include "ui/kit/actions.h"

#include "ui/kit/theme/icons.h"

#include <QActionGroup>
#include <QApplication>
#include <QKeyEvent>
#include <QMenuBar>

namespace kp::ui {
namespace {

/// On X11 a text field takes Ctrl+E and Ctrl+K as Emacs does. This leaves them to the window's actions.
class ShortcutGuard : public QObject {
public:
    explicit ShortcutGuard(QObject* parent) : QObject(parent) {
        connect(qApp, &QApplication::focusChanged, this, [this](QWidget* /*former*/, QWidget* focused) {
            if (focused != nullptr)
                focused->installEventFilter(this);
        });
    }

protected:
    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        if (event->type() != QEvent::ShortcutOverride)
            return false;
        const auto& press = static_cast<const QKeyEvent&>(*event);
        return press.modifiers() == Qt::ControlModifier && (press.key() == Qt::Key_E || press.key() == Qt::Key_K);
    }
};

QString tr(const char* text) {
    return QMenuBar::tr(text);
}

QAction* add(QMenu& menu, const QString& text, const QString& keys = {}, const QString& icon = {}) {
    QAction* action = menu.addAction(text);
    action->setShortcuts(QKeySequence::listFromString(keys));
    if (!icon.isEmpty())
        action->setIcon(themedIcon(icon));
    action->setIconVisibleInMenu(false);
    return action;
}

void makeExclusive(std::span<QAction* const> actions) {
    auto* group = new QActionGroup(actions.front()->parent());
    for (QAction* action : actions)
        group->addAction(action)->setCheckable(true);
}

} // namespace

Actions::Actions(QMenuBar& bar) {
    new ShortcutGuard(&bar);
    addFileMenu(*bar.addMenu(tr("&File")));
    addEditMenu(*bar.addMenu(tr("&Edit")));
    addViewMenu(*bar.addMenu(tr("&View")));
    addGoMenu(*bar.addMenu(tr("&Go")));
    addRunMenu(*bar.addMenu(tr("&Run")));

    addDebugMenu(*bar.addMenu(tr("&Debug")));
    addLessonMenu(*bar.addMenu(tr("&Lesson")));
    addHelpMenu(*bar.addMenu(tr("&Help")));
}

QList<QAction*> Actions::playgroundActions() const {
    QList<QAction*> all{save,         saveFileAs,  saveProjectAs, closeHeader,   undo,        redo,        find,
                        replace,      findNext,    findPrevious,  toggleComment, toggleFolds, focusEditor, nextFile,
                        previousFile, focusLaunch, focusBuild,    showPtx,       zoomIn,      zoomOut,     resetZoom,
                        run,          check,       profile,       compile};
    all.append({complete,   showCallTip,    goToSymbol, goToLine,  goToDefinition,   goBack,       goForward,
                nextChange, previousChange, focusPtx,   focusSass, focusResources,   focusSteps,   focusVerify,
                play,       tune,           exportRun,  debug,     toggleBreakpoint, editCondition});
    all.append(QList(resultTabs.begin(), resultTabs.end()));
    return all;
}

QList<QAction*> Actions::kernelActions() const {
    QList<QAction*> all{exportRun, focusSteps, focusVerify, play, tune, sampleBlocks};
    for (const ResultTab tab :
         {ResultTab::Timing, ResultTab::Buffers, ResultTab::Compare, ResultTab::History, ResultTab::Tune})
        all << resultTabs.at(static_cast<std::size_t>(tab));
    return all;
}

void Actions::addFileMenu(QMenu& menu) {
    newKernel = add(menu, tr("&New Kernel"), "Ctrl+N");
    open = add(menu, tr("&Open…"), "Ctrl+O");
    recentFiles = menu.addMenu(tr("Open &Recent"));
    menu.addSeparator();
    save = add(menu, tr("&Save"), "Ctrl+S");
    saveFileAs = add(menu, tr("Save File &As…"), "Ctrl+Shift+S");
    saveProjectAs = add(menu, tr("Save &Project As…"));
    exportRun = add(menu, tr("E&xport Run as HTML…"));
    menu.addSeparator();
    closeHeader = add(menu, tr("&Close Header"), "Ctrl+W");
    resetExample = add(menu, tr("Reset &Example…"));
    menu.addSeparator();
    quit = add(menu, tr("&Quit"), "Ctrl+Q");
}

void Actions::addEditMenu(QMenu& menu) {
    undo = add(menu, tr("&Undo"), "Ctrl+Z");
    redo = add(menu, tr("Re&do"), "Ctrl+Shift+Z");
    menu.addSeparator();
    find = add(menu, tr("&Find"), "Ctrl+F");
    replace = add(menu, tr("&Replace"), "Ctrl+H");
    findNext = add(menu, tr("Find &Next"), "F3");
    findPrevious = add(menu, tr("Find &Previous"), "Shift+F3");
    menu.addSeparator();
    complete = add(menu, tr("Co&mplete Name"), "Ctrl+Space");
    showCallTip = add(menu, tr("&Show Parameters"), "Ctrl+Shift+Space");
    toggleComment = add(menu, tr("Toggle &Comment"), "Ctrl+/");
    toggleFolds = add(menu, tr("Fold or Unfold &All"), "Ctrl+M");
}

void Actions::addViewMenu(QMenu& menu) {
    palette = add(menu, tr("Co&mmand Palette…"), "Ctrl+Shift+P; Ctrl+K");
    menu.addSeparator();
    modes = {add(menu, tr("&Start"), "Ctrl+1", "start"), add(menu, tr("&Playground"), "Ctrl+2", "code"),
             add(menu, tr("&Cache"), "Ctrl+3", "cache"), add(menu, tr("&Learn"), "Ctrl+4", "learn"),
             add(menu, tr("&Binary"), "Ctrl+5", "chip")};
    makeExclusive(modes);
    modes.back()->setVisible(false);
    menu.addSeparator();
    showPtx = add(menu, tr("PT&X, SASS and Resources"), "Ctrl+P", "split");
    showPtx->setIconText(tr("PTX"));
    showPtx->setCheckable(true);
    present = add(menu, tr("Prese&ntation"), "F11");
    present->setCheckable(true);
    menu.addSeparator();
    zoomIn = add(menu, tr("Zoom &In"), "Ctrl+=; Ctrl++");
    zoomOut = add(menu, tr("Zoom &Out"), "Ctrl+-");
    resetZoom = add(menu, tr("&Reset Zoom"), "Ctrl+0");
    menu.addSeparator();
    themeMenu = menu.addMenu(tr("&Theme"));
    themes = {add(*themeMenu, tr("&System")), add(*themeMenu, tr("&Light")), add(*themeMenu, tr("&Dark"))};
    makeExclusive(themes);
}

void Actions::addGoMenu(QMenu& menu) {
    goToSymbol = add(menu, tr("Go to &Symbol…"), "Ctrl+Shift+O");
    goToLine = add(menu, tr("Go to &Line…"), "Ctrl+G");
    goToDefinition = add(menu, tr("Go to &Definition or Include"), "F12; F2");
    goBack = add(menu, tr("&Back"), "Alt+Left");
    goForward = add(menu, tr("&Forward"), "Alt+Right");
    menu.addSeparator();
    nextFile = add(menu, tr("&Next File"), "Ctrl+PgDown; Ctrl+Tab");
    previousFile = add(menu, tr("&Previous File"), "Ctrl+PgUp; Ctrl+Shift+Backtab");
    nextChange = add(menu, tr("Next &Change in PTX or SASS"), "F8");
    previousChange = add(menu, tr("Previous C&hange in PTX or SASS"), "Shift+F8");
    menu.addSeparator();
    focusEditor = add(menu, tr("&Editor"), "Ctrl+E");
    focusLaunch = add(menu, tr("L&aunch"), "Ctrl+L");
    focusSteps = add(menu, tr("S&teps"), "Ctrl+Shift+L");
    focusVerify = add(menu, tr("&Verify"), "Ctrl+Shift+Y");
    focusBuild = add(menu, tr("B&uild"), "Ctrl+Shift+B");
    focusPtx = add(menu, tr("PT&X"), "Alt+8");
    focusSass = add(menu, tr("SASS"), "Alt+9");
    focusResources = add(menu, tr("Res&ources"), "Alt+0");
    QMenu& results = *menu.addMenu(tr("&Results"));
    resultTabs = {add(results, tr("&Timing"), "Alt+1"),     add(results, tr("&Buffers"), "Alt+2"),
                  add(results, tr("&Log"), "Alt+3"),        add(results, tr("&Output"), "Alt+4"),
                  add(results, tr("&Compare"), "Alt+5"),    add(results, tr("&Findings"), "Alt+6"),
                  add(results, tr("P&rofile"), "Alt+7"),    add(results, tr("&History"), "Ctrl+Shift+H"),
                  add(results, tr("T&une"), "Ctrl+Shift+T")};
}

void Actions::addRunMenu(QMenu& menu) {
    run = add(menu, tr("&Run"), "Ctrl+Return; F5; Ctrl+Enter");
    check = add(menu, tr("Chec&k"), "F6", "shield");
    profile = add(menu, tr("&Profile"), "F7", "flame");
    play = add(menu, tr("Pl&ay or Pause"), "F9");
    tune = add(menu, tr("T&une"), "Ctrl+F7");
    compile = add(menu, tr("&Compile"), "Ctrl+B", "compile");
    stop = add(menu, tr("&Stop"), "Shift+F5; Ctrl+.", "stop");
    menu.addSeparator();
    liveChoices = {add(menu, tr("Live: &Off")), add(menu, tr("Live: Compile &While Typing")),
                   add(menu, tr("Live: Run While &Typing"))};
    makeExclusive(liveChoices);
    menu.addSeparator();
    sampleBlocks = add(menu, tr("Sample &Large Grids in Check and Profile"));
    sampleBlocks->setCheckable(true);
    manageRemotes = add(menu, tr("Remote &Devices…"));
    manageRemotes->setIconText(tr("Remote devices"));
}

void Actions::addDebugMenu(QMenu& menu) {
    debug = add(menu, tr("&Debug"), "Ctrl+F5", "bug");
    endDebugging = add(menu, tr("&End Debugging"), "Ctrl+F6");
    menu.addSeparator();
    forward.over = add(menu, tr("Step &Over"), "F10", "step-over");
    forward.into = add(menu, tr("Step &Into"), "Alt+Down", "step-into");
    forward.out = add(menu, tr("Step O&ut"), "Alt+PgDown", "step-out");
    forward.barrier = add(menu, tr("To the &Next Barrier"), "Alt+.", "step-barrier");
    forward.run = add(menu, tr("&Continue"), "Alt+Return", "continue");
    menu.addSeparator();
    backward.over = add(menu, tr("Step &Back Over"), "Shift+F10", "step-over-back");
    backward.into = add(menu, tr("Step B&ack Into"), "Alt+Up", "step-into-back");
    backward.out = add(menu, tr("Step Bac&k Out"), "Alt+PgUp", "step-out-back");
    backward.barrier = add(menu, tr("To the &Previous Barrier"), "Alt+,", "step-barrier-back");
    backward.run = add(menu, tr("Continue Back&wards"), "Alt+Shift+Return", "continue-back");
    menu.addSeparator();
    toggleBreakpoint = add(menu, tr("&Toggle Breakpoint"), "Shift+F9");
    editCondition = add(menu, tr("B&reakpoint Condition…"), "Ctrl+Shift+F9");
}

void Actions::addLessonMenu(QMenu& menu) {
    checkGoals = add(menu, tr("&Check Goals"), "F4");
    showHint = add(menu, tr("Show a &Hint"), "Shift+F4", "info");
    showHint->setIconText(tr("Hint"));
    showSolution = add(menu, tr("Show the &Solution"));
    startOver = add(menu, tr("Start &Over"));
    nextLesson = add(menu, tr("&Next Lesson"), "Ctrl+Shift+N");
    focusLesson = add(menu, tr("Go to the Lesson's &Text"), "Ctrl+Shift+E");
}

void Actions::addHelpMenu(QMenu& menu) {
    manual = add(menu, tr("&Manual"), "F1");
    listKeys = add(menu, tr("&Keys"));
    about = add(menu, tr("&About Kernelpad"));
}

} // namespace kp::ui
