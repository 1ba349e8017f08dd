Chemical: [drug, chemical, compound, medication, substance]
Disease: [disease, disorder, condition, symptom, syndrome]
