#pragma once

#include "ui/kit/widgets/surface.h"

class QBoxLayout;
class QStackedWidget;
class QTabBar;

namespace kp::ui {

/// A strip of tabs over their pages, without a frame. A tab can carry a count.
class TabPane : public Surface {
public:
    TabPane(const QString& name, Layer layer);

    void addPage(QWidget* page, const QString& title);
    /// Puts a widget in the room that the tabs leave in their strip.
    void addBesideTabs(QWidget* widget);
    /// Puts a widget at the far end of that strip.
    void addAtEnd(QWidget* widget);
    void removePage(QWidget* page);
    /// Takes its tab away for as long as it has nothing to show.
    void setPageHidden(QWidget* page, bool isHidden);
    void showPage(QWidget* page);
    /// Shows the page and gives it the keyboard.
    void focusPage(QWidget* page);
    /// An empty text removes the badge.
    void setBadge(QWidget* page, const QString& text, Tone tone);

    QWidget* currentPage() const;
    QWidget* pageAt(int index) const;
    int indexOf(QWidget* page) const;
    QTabBar* tabBar() const { return m_tabs; }

private:
    QTabBar* m_tabs;
    QStackedWidget* m_pages;
    QBoxLayout* m_strip = nullptr;
};

} // namespace kp::ui
