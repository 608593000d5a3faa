#pragma once

#include "ui/kit/task_queue.h"
#include "ui/playground/assembly/shown_listing.h"

#include <QWidget>

class QBoxLayout;
class QToolButton;

namespace kp::ui {

class FindBar;
class Label;
class ListingView;
class Placeholder;

/// A build's PTX or SASS over a line that sums it up, or why there is none. It works only while it is on screen.
class ListingPage : public QWidget {
    Q_OBJECT

public:
    ListingPage(AssemblyLanguage language, const Environment& environment);

    /// Cancels the work for any other request.
    void display(ListingRequest request);
    /// Whether view() holds the requested build, so that its source lines are that build's.
    bool isCurrent() const;
    /// Whether all that was requested is shown, or cannot be.
    bool isSettled() const { return !m_isWorking; }
    ListingView& view() const { return *m_view; }
    /// Marks the instructions of a source line, and gives their number.
    std::size_t link(const FileLine& place);
    void setPinned(bool isPinned);

Q_SIGNALS:
    /// It holds another listing or none, or has been shown or hidden.
    void changed();
    void pinToggled(bool isPinned);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    QWidget* makeFoot();
    void start();
    void stop();
    void finish();
    void dropListing();
    void explainAbsence();
    void sumUp();
    void openFindBar();

    AssemblyLanguage m_language;
    ListingRequest m_wanted;
    bool m_isWorking = false;
    std::size_t m_linkedCount = 0;
    ListingView* m_view;
    QBoxLayout* m_column = nullptr;
    FindBar* m_findBar = nullptr;
    Placeholder* m_placeholder = nullptr;
    Label* m_count;
    Label* m_changes;
    QToolButton* m_previous = nullptr;
    QToolButton* m_next = nullptr;
    QToolButton* m_pin = nullptr;
    BuildLister m_lister; ///< For m_queue's thread alone.
    TaskQueue m_queue;
    LatestRequest m_request;
};

} // namespace kp::ui
