"""The bundled modules. They use only what any module may use."""
