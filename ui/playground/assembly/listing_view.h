#pragma once

#include "ui/kit/code/code_view.h"
#include "ui/playground/assembly/shown_listing.h"

namespace kp::ui {

/// A listing, with its source lines' numbers and tints and its changes. Lines count from 0.
class ListingView : public TextView {
    Q_OBJECT

public:
    explicit ListingView(const QString& name);

    /// The present text stays until the new one has been loaded out of sight, and the same instructions stay in view.
    void load(std::shared_ptr<const ShownListing> listing);
    void abandonLoading();
    void clearListing();
    /// Null until one has been loaded.
    const std::shared_ptr<const ShownListing>& shown() const { return m_shown; }

    /// Numbers and tints the instructions by their lines in this file. Gives those lines, each at its tint's index.
    const std::vector<int>& tintBy(const fs::path& file);
    /// 0 where it has none in that file.
    int sourceLineAt(int line) const;
    int tintOf(int sourceLine) const;

    /// Marks the instructions that belong to a source line more strongly, and counts them.
    std::size_t link(const FileLine& place);
    bool isLinked(int line) const;
    /// Scrolls to the first of them unless one is in view, and puts the cursor there.
    void revealLinked();

    /// Scrolls to the function's start unless the top line is one of its own.
    void revealFunction(std::string_view symbol);

    int cursorLine() const;
    void goToLine(int line);
    /// To the next run of changes, or with -1 the one before. It wraps round.
    void stepToChange(int step);

Q_SIGNALS:
    void loaded();
    /// The user has put the cursor on this line.
    void lineChosen(int line);
    void sourceRequested(int line);
    void findRequested();

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    void loadSlice();
    void swapDocument();
    void moveCursorTo(int line);
    int linesOnScreen() const;
    void paintSource(QPainter& painter, int line, const QRect& row) const;
    void paintChange(QPainter& painter, int line, const QRect& row) const;

    std::shared_ptr<const ShownListing> m_shown;
    std::shared_ptr<const ShownListing> m_incoming;
    QsciScintilla* m_backstage; ///< Never shown. It holds the incoming text.
    std::size_t m_loadedSlices = 0;
    QTimer m_sliceTimer;
    std::vector<int> m_sourceLines; ///< By frame.
    std::vector<bool> m_isLinked;   ///< By frame.
    std::vector<int> m_tintedLines; ///< Rising.
};

} // namespace kp::ui
