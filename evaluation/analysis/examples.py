"""A tiny invented file for each kind of analysis that takes one, to show its shape."""

EXAMPLES = {
    "pairs": "pair,rater,choice\nP1,R1,flagged\nP1,R2,flagged\nP2,R1,control\nP2,R2,tie\nP3,R1,flagged\nP3,R2,flagged",
    "agreement": "case,rater,rating\nA,R1,8\nA,R2,7\nB,R1,2\nB,R2,3\nC,R1,5\nC,R2,6",
    "fit": "case,score,rating\nA,0.9,8\nA,0.9,7\nB,0.2,2\nB,0.2,3\nC,0.4,6\nC,0.4,5",
    "roc": "case,score,outcome\nA,91,1\nB,74,0\nC,66,1\nD,40,0\nE,12,0",
    "compare": "case,score_a,score_b,outcome\nA,91,0.4,1\nB,74,0.7,0\nC,66,0.6,1\nD,40,0.5,0\nE,12,0.1,0",
    "injection": "case,injected,downloads,late_logins\nA,1,240,9\nB,0,31,2\nC,0,55,0\nD,0,18,3\nE,0,42,1",
    "risk-profile": "case,probability,outcome\nA,0.9,1\nB,0.6,0\nC,0.7,1\nD,0.2,0\nE,0.05,0",
}
