#pragma once

#include "ui/kit/code/tint_layer.h"
#include "ui/kit/widgets/tab_pane.h"

#include <QTimer>

class QToolButton;

namespace kp {
struct Build;
struct Environment;
} // namespace kp

namespace kp::ui {

class EditorPane;
class ListingPage;
class Session;
class Workspace;

/// The PTX and SASS tabs. They follow the session's build and kernel and the editor's zoom, and the one in view is tied
/// to the source by tints and by the cursor. Other pages may be added.
class AssemblyPane : public TabPane {
    Q_OBJECT

public:
    AssemblyPane(Workspace& workspace, Session& session, EditorPane& editor, const Environment& environment);

    void focusPtx();
    void focusSass();
    /// To the next change in the listing in view, or with -1 the one before. The keyboard stays where it is.
    void stepToChange(int step);

private:
    void connectPage(ListingPage* page);
    /// Null where neither is on screen.
    ListingPage* pageInView() const;
    void followCompile();
    void requestListings();
    void pin(bool isPinned);
    void relink();
    void tint(ListingPage& page);
    void followSourceCursor();
    void followListingCursor(int line);
    void goToSource(int line);
    void link(ListingPage& page, const SourcePlace& place);

    Workspace& m_workspace;
    Session& m_session;
    EditorPane& m_editor;
    ListingPage* m_ptx;
    ListingPage* m_sass;
    QToolButton* m_wholeModule;
    std::shared_ptr<const Build> m_pinned;
    std::string m_buildId;
    std::string m_kernelName;
    std::filesystem::path m_tintedFile;
    std::vector<LineTint> m_tints;
    bool m_owesCursor = false; ///< The listing has yet to show the cursor's line, or else the kernel.
    bool m_owesKernel = false;
    bool m_isRevealing = false;
    QTimer m_relinkSoon;
};

} // namespace kp::ui
