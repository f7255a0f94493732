"""bone-status in explainerdashboard, which runs in an environment of its own.

It is set up to start as fast as it can: the explainer is worked out and saved beforehand (by a
call without a port), and only one patient's form and estimate are served, by Waitress.
"""

import sys

import numpy as np
from explainerdashboard import ClassifierExplainer, ExplainerDashboard
from explainerdashboard.dashboard_components import WhatIfComposite

from bonecore import load_model


class Classifier:
    def __init__(self) -> None:
        self.predictor = load_model().predictor

    def predict_proba(self, rows: np.ndarray) -> np.ndarray:
        return self.predictor.probabilities(np.asarray(rows, float))

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return self.predict_proba(rows).argmax(axis=1)


saved, *port = sys.argv[1:]
if port:
    from waitress import serve

    explainer = ClassifierExplainer.from_file(saved)
    extras = ("whatifpdp", "whatifcontributiongraph", "whatifcontributiontable")
    hidden = {f"hide_{part}": True for part in extras}
    tab = WhatIfComposite(explainer, index=explainer.idxs[0], **hidden)
    serve(ExplainerDashboard(explainer, tab).flask_server(), host="127.0.0.1", port=int(port[0]))
else:
    model = load_model()
    assert model.population
    rows = model.population.sample(20)[list(model.predictor.inputs)]
    explainer = ClassifierExplainer(
        Classifier(), rows, shap="kernel", X_background=rows.head(5), labels=list(model.classes)
    )
    ExplainerDashboard(explainer, WhatIfComposite)  # works out all that the tab needs
    del explainer._shap_explainer  # cannot be pickled, and is made again when needed
    explainer.dump(saved)
