#pragma once

#include <QAction>

#include <array>

class QMenu;
class QMenuBar;

namespace kp::ui {

enum class Mode { Start, Playground, Cache, Learn, Binary };

enum class ResultTab { Timing, Buffers, Log, Output, Compare, Findings, Profile, History, Tune };

/// Every command of the window, with its text and keys. Whoever carries one out connects to it.
struct Actions {
    /// Makes the actions and lays them out as the window's menus.
    explicit Actions(QMenuBar& bar);

    QAction* newKernel;
    QAction* open;
    QMenu* recentFiles;
    QAction* save;
    QAction* saveFileAs;
    QAction* saveProjectAs;
    QAction* closeHeader;
    QAction* resetExample;
    QAction* exportRun;
    QAction* quit;

    QAction* undo;
    QAction* redo;
    QAction* find;
    QAction* replace;
    QAction* findNext;
    QAction* findPrevious;
    QAction* toggleComment;
    QAction* toggleFolds;
    QAction* complete;
    QAction* showCallTip;

    std::array<QAction*, 5> modes; ///< In the order of Mode.
    QAction* palette;
    QAction* goToSymbol;
    QAction* goToLine;
    QAction* goToDefinition;
    QAction* goBack;
    QAction* goForward;
    QAction* nextChange;
    QAction* previousChange;
    QAction* focusEditor;
    QAction* nextFile;
    QAction* previousFile;
    QAction* focusLaunch;
    QAction* focusSteps;
    QAction* focusVerify;
    QAction* focusBuild;
    QAction* focusPtx;
    QAction* focusSass;
    QAction* focusResources;
    std::array<QAction*, 9> resultTabs; ///< In the order of ResultTab.
    QAction* showPtx;
    QAction* present;
    QAction* zoomIn;
    QAction* zoomOut;
    QAction* resetZoom;
    std::array<QAction*, 3> themes; ///< In the order of ThemeChoice.
    QMenu* themeMenu;

    QAction* run;
    QAction* check;
    QAction* profile;
    QAction* play;
    QAction* tune;
    QAction* sampleBlocks;
    QAction* compile;
    QAction* stop;
    std::array<QAction*, 3> liveChoices; ///< In the order of LiveChoice.
    QAction* manageRemotes;

    /// The debugger's moves in one direction.
    struct Steps {
        QAction* into;
        QAction* over;
        QAction* out;
        QAction* barrier;
        QAction* run;

        std::array<QAction*, 5> all() const { return {over, into, out, barrier, run}; }
    };
    QAction* debug;
    QAction* endDebugging;
    Steps forward;
    Steps backward;
    QAction* toggleBreakpoint;
    QAction* editCondition;

    QAction* checkGoals;
    QAction* showHint;
    QAction* showSolution;
    QAction* startOver;
    QAction* nextLesson;
    QAction* focusLesson;

    QAction* manual;
    QAction* listKeys;
    QAction* about;

    /// Those that act on the Playground, and so only while it is in view.
    QList<QAction*> playgroundActions() const;
    /// Those that have no meaning while Run means the whole program.
    QList<QAction*> kernelActions() const;

private:
    void addFileMenu(QMenu& menu);
    void addEditMenu(QMenu& menu);
    void addViewMenu(QMenu& menu);
    void addGoMenu(QMenu& menu);
    void addRunMenu(QMenu& menu);

    void addDebugMenu(QMenu& menu);
    void addLessonMenu(QMenu& menu);
    void addHelpMenu(QMenu& menu);
};

} // namespace kp::ui
