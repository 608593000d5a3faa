#pragma once

#include <QDialog>

class QLineEdit;
class QListWidget;

namespace kp::ui {

class MarkdownView;

/// The pages of docs/, which are built into the program, in the order of the README's table.
class ManualWindow : public QDialog {
    Q_OBJECT

public:
    explicit ManualWindow(QWidget* parent);

    /// Takes "reference/window.md#keys", and brings the window forward.
    void showPage(const QUrl& link);

private:
    void showChosenPage();
    void filterPages();
    void findNext();

    QLineEdit* m_search;
    QListWidget* m_pages;
    MarkdownView* m_text;
    QString m_folder; ///< Of the page in view, within docs/. Its links and pictures start from there.
};

} // namespace kp::ui
