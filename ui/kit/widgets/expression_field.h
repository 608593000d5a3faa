#pragma once

#include <QLineEdit>
#include <filesystem>
#include <optional>

namespace kp::ui {

/// A field whose text is only what the user typed. While it is blank it shows, in italics, the guess that stands in;
/// the Right key takes that over for editing. What the text comes to is shown at the right where there is room.
class ExpressionField : public QLineEdit {
    Q_OBJECT

public:
    explicit ExpressionField(const QString& name);

    /// Leaves the text and the cursor alone where they differ only by what is being typed: outer white space.
    void setTyped(const QString& typed);
    /// `origin` ends the words "From ...", for a guess that has one.
    void setGuess(const QString& guess, const QString& origin = {});
    /// What blank means where nothing is guessed, such as "none".
    void setBlankMeaning(const QString& meaning);
    void setHint(const QString& hint);
    void setProblem(const QString& problem);
    /// Offers these in a menu, which the Down key opens too.
    void setChoices(const QStringList& choices);

    /// Adds a button that asks for a data file, and names it as seen from `folder`.
    void offerFiles(const std::filesystem::path& folder);

    QString guess() const { return m_guess; }
    QString hint() const { return m_hint; }

protected:
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void enter(const QString& value);
    void offerChoices();
    void chooseFile();
    void describe();

    QString m_guess;
    QString m_origin;
    QString m_blankMeaning;
    QString m_hint;
    QString m_problem;
    QStringList m_choices;
    QAction* m_chooseAction = nullptr;
    std::optional<std::filesystem::path> m_folder;
};

} // namespace kp::ui
