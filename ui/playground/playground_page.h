#pragma once

#include "core/base/error.h"
#include "ui/kit/source_lines.h"

#include <QWidget>

class QBoxLayout;

namespace kp::ui {

struct Actions;
class AssemblyPane;
class Banner;
class DebugSession;

class EditorPane;
class FormsPane;
class LiveMode;
class Machine;
class ProfileView;
class ProgramResults;
class ProgramSession;
class ResultsPane;
class Session;
class SettingsStore;
class WorkArea;
class Workspace;
enum class ResultTab;

/// The Playground mode: the editor, with the generated code and the forms beside it and the results beneath.
class PlaygroundPage : public QWidget {
    Q_OBJECT

public:
    PlaygroundPage(Workspace& workspace, Session& session, LiveMode& live, ProgramSession& program,
                   DebugSession& debugging, Machine& machine, SettingsStore& settings, const Actions& actions);

    EditorPane& editor() const { return *m_editor; }
    void addBanner(QWidget* banner);
    /// At the left of all else.
    void addSidePane(QWidget* pane);
    /// Takes back the room that a profile was lent, so that it is not remembered.
    void returnToUsualLayout();

private:
    void followSession();
    void followProgram();

    void followDebugger(const Actions& actions);
    void askConsent();
    void showSubject();

    void showPanes();
    ProfileView& profile() const;
    void connectProfile();
    void connectProfileView(ProfileView* view);
    void focusResults(ResultTab tab);
    void connectAssemblyActions(const Actions& actions);
    void connectPanelActions(const Actions& actions);
    void showFailure(const Error& failure);
    void markProblems();
    void makeRoomForResults();
    void showHeat(bool isNewProfile);
    void showProgramHeat();
    std::optional<SourcePlace> selectHeat(const SourcePlace& place);
    /// Unless the user has gone on typing while the kernel ran.
    void revealOutcome(const SourcePlace& place);
    void goTo(const SourcePlace& place);

    Workspace& m_workspace;
    Session& m_session;
    ProgramSession& m_program;

    DebugSession& m_debugging;
    QBoxLayout* m_banners;
    Banner* m_failure;
    EditorPane* m_editor;
    AssemblyPane* m_assembly;
    QWidget* m_resources;
    ResultsPane* m_results;
    ProgramResults* m_programResults; ///< One of these two is shown.
    FormsPane* m_forms;
    QWidget* m_debugPane; ///< While debugging, these two take the places of the results and the forms.
    QWidget* m_origins;
    WorkArea* m_area;
    bool m_hasEditedMeanwhile = false; ///< Since the last request.
    bool m_hasHeat = false;

    bool m_showsProgram = false;
    bool m_isFailureInSettings = false;
};

} // namespace kp::ui
